package io.nettysmc.engine.loop;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.engine.Seeds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LoopTest {
    private final List<String> events = new ArrayList<>();
    private long now;
    private final Loop loop = new Loop(null, Runnable::run, () -> now, false, e -> events.add(e.getMessage()));
    private final Job again = new Job(Loops.NOBODY, this::resubmit);

    private void resubmit() {
        events.add("again");
        loop.submit(again);
    }

    private LoopTimer timer(String name, long delay) {
        LoopTimer timer = new LoopTimer(Loops.NOBODY, () -> events.add(name));
        loop.schedule(timer, delay);
        return timer;
    }

    @Test
    void aJobRunsOncePerTurnAndKeepsTheLoopAwake() {
        loop.submit(again);
        loop.submit(again);
        loop.work().runJobs();
        assertThat(events).containsExactly("again");
        assertThat(loop.work().arm()).isFalse();
        loop.withdraw(again);
        assertThat(loop.work().arm()).isTrue();
    }

    @Test
    void aJobThatThrowsDoesNotStopTheOthers() {
        loop.submit(new Job(Loops.NOBODY, () -> {
            throw new IllegalStateException("thrown");
        }));
        loop.submit(again);
        loop.work().runJobs();
        assertThat(events).containsExactly("thrown", "again");
    }

    @Test
    void manyJobsKeepTheirOrderWhateverIsWithdrawn() {
        List<Integer> ran = new ArrayList<>();
        loop.submit(new Job(Loops.NOBODY, () -> {}));
        loop.work().runJobs();
        List<Job> jobs = IntStream.range(0, 3000)
                .mapToObj(i -> new Job(Loops.NOBODY, () -> ran.add(i)))
                .toList();
        jobs.forEach(loop::submit);
        loop.withdraw(jobs.get(0));
        loop.withdraw(jobs.get(2999));
        loop.work().runJobs();
        assertThat(ran).isEqualTo(IntStream.range(1, 2999).boxed().toList());
    }

    @Test
    void timersFireInOrderAcrossTheClocksOverflow() {
        now = Long.MAX_VALUE - 15;
        timer("second", 20);
        timer("first", 10);
        timer("cancelled", 5).cancel();
        loop.schedule(timer("moved", 1), 30);
        loop.work().runTimers(now + 9);
        assertThat(events).isEmpty();
        loop.work().runTimers(now + 20);
        assertThat(events).containsExactly("first", "second");
        assertThat(loop.work().nextDeadline()).isEqualTo(now + 30);
    }

    @Test
    void manyTimersFireInOrderWhateverIsCancelledOrMoved() {
        Seeds.forAll(50, random -> {
            List<Long> fired = new ArrayList<>();
            Map<LoopTimer, Long> due = new HashMap<>();
            LoopTimer[] timers = new LoopTimer[100];
            Arrays.setAll(timers, i -> new LoopTimer(Loops.NOBODY, () -> fired.add(due.get(timers[i]))));
            for (int step = 0; step < 500; step++) {
                LoopTimer timer = timers[random.nextInt(timers.length)];
                if (random.nextInt(3) == 0) {
                    timer.cancel();
                    due.remove(timer);
                } else {
                    due.put(timer, random.nextLong(1000));
                    loop.schedule(timer, due.get(timer));
                }
            }
            loop.work().runTimers(now + 1000);
            assertThat(fired).isEqualTo(due.values().stream().sorted().toList());
        });
    }
}
