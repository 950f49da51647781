package io.nettysmc.engine.loop;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class FaultBoundaryTest {
    private final Error fault = new StackOverflowError();
    private final List<Throwable> reported = new ArrayList<>();
    private final List<String> told = new ArrayList<>();
    private final List<FdSelector.Watcher> watchers = new ArrayList<>();
    private long now;
    private final Loop loop = new Loop(
            (fd, events, watcher) -> {
                watchers.add(watcher);
                return null;
            },
            Runnable::run,
            () -> now,
            false,
            reported::add);

    private FaultScope scope(String name) {
        return new FaultScope(cause -> told.add(name));
    }

    private boolean fail() {
        throw fault;
    }

    @Test
    void eachKindOfWorkFailsItsOwnScope() throws IOException {
        loop.submit(new Job(scope("job"), this::fail));
        loop.schedule(new LoopTimer(scope("timer"), this::fail), 0);
        loop.watch(0, 0, scope("watcher"), events -> fail());
        loop.addPoller(new Poller() {
            @Override
            public FaultScope scope() {
                return FaultBoundaryTest.this.scope("poller");
            }

            @Override
            public boolean poll() {
                return fail();
            }

            @Override
            public boolean arm() {
                return fail();
            }

            @Override
            public void disarm() {
                fail();
            }
        });

        loop.work().runJobs();
        loop.work().runTimers(now);
        watchers.get(0).onEvents(0);
        loop.execute(scope("task"), this::fail);
        loop.work().poll();
        loop.work().arm();
        loop.work().disarm();

        assertThat(told).containsExactly("job", "timer", "watcher", "task", "poller", "poller", "poller");
        assertThat(reported).hasSameSizeAs(told).containsOnly(fault);
    }

    @Test
    void ownersThatFindNoMemoryToGiveUpAreToldAgainUntilTheyDo() {
        AtomicBoolean full = new AtomicBoolean(true);
        for (String name : List.of("first", "second")) {
            loop.fail(
                    new FaultScope(cause -> {
                        if (full.get()) {
                            throw new OutOfMemoryError();
                        }
                        told.add(name);
                    }),
                    fault);
        }
        now = loop.work().nextDeadline();
        loop.work().runTimers(now);
        assertThat(told).isEmpty();

        full.set(false);
        now = loop.work().nextDeadline();
        loop.work().runTimers(now);
        assertThat(told).containsExactlyInAnyOrder("first", "second");
        assertThat(loop.work().hasTimers()).isFalse();
    }

    @Test
    void anOwnerThatThrowsAnythingElseIsReportedOnce() {
        loop.fail(new FaultScope(cause -> fail()), fault);
        assertThat(reported).containsExactly(fault, fault);
        assertThat(loop.work().hasTimers()).isFalse();
    }
}
