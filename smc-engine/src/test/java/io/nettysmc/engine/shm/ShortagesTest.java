package io.nettysmc.engine.shm;

import static io.nettysmc.engine.shm.RealEnd.RING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.nettysmc.engine.settings.DefaultBudget;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.status.Status;
import io.nettysmc.engine.status.StreamPath;
import io.nettysmc.engine.upgrade.Budget;
import io.nettysmc.engine.upgrade.Lease;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;

/** Connections for which there is no room. */
class ShortagesTest {
    @Test
    void ringsAreRefusedOnceHalfOfTheMappingsAreTaken() throws Exception {
        Assumptions.assumeTrue(DefaultBudget.MAPPINGS <= 1 << 20, "vm.max_map_count is too high to reach");
        List<Lease> others = new ArrayList<>();
        try (MockPeer peer = new MockPeer(true)) {
            peer.enterLink(peer.awaitInvitation());
            takeAllMappings(peer.real.budget, others);
            peer.side.send(MockPeer.proposal(RING));
            assertThat(peer.receive(ShmMessage.Type.DECLINE).reason()).isEqualTo(Reason.MEMORY_BUDGET);
            assertThat(peer.real.upgrade.status().refusal()).hasMessageContaining("vm.max_map_count");
            peer.assertPlainTcp();
        } finally {
            others.forEach(Lease::release);
        }
    }

    @Test
    void anEndThatStillHasNoRoomStaysAwayFromTheMeeting() throws Exception {
        try (MockPeer peer = new MockPeer(true)) {
            Lease all = peer.real.budget.takeMemory("another peer", 3 * RING);
            peer.enterLink(peer.awaitInvitation());
            peer.side.send(MockPeer.proposal(RING));
            assertThat(peer.real.awaitRefusal()).isEqualTo(Reason.MEMORY_BUDGET);

            retry(peer.real);
            assertThat(peer.isAwaited()).isFalse();

            all.release();
            retry(peer.real);
            assertThat(peer.isAwaited()).isTrue();
            assertThat(peer.real.upgrade.status()).isEqualTo(Status.MOVING);

            peer.real.runUntilAsleep();
            peer.real.advance(TimeUnit.MINUTES.toNanos(1));
            assertThat(peer.real.awaitRefusal()).isEqualTo(Reason.NO_ANSWER);
        }
    }

    @Test
    void aPeerThatHadNoRoomAndStaysAwayKeepsItsReason() throws Exception {
        try (MockPeer peer = new MockPeer(false)) {
            peer.side.send(ShmMessage.decline(Reason.MEMORY_BUDGET).encode());
            assertThat(peer.real.awaitRefusal()).isEqualTo(Reason.MEMORY_BUDGET);

            retry(peer.real);
            assertThat(peer.isAwaited()).isTrue();
            peer.real.advance(TimeUnit.MINUTES.toNanos(1));
            peer.real.runUntilAsleep();

            assertThat(peer.isAwaited()).isFalse();
            assertThat(peer.real.awaitRefusal()).isEqualTo(Reason.MEMORY_BUDGET);
        }
    }

    /** Lets the longest wait pass, and has traffic start an attempt. */
    private static void retry(RealEnd real) throws Exception {
        real.advance(TimeUnit.MINUTES.toNanos(5));
        real.connection.settings().upgradeThreshold = 1;
        real.write("x");
        real.runUntilAsleep();
    }

    @Test
    void aLoopWithNoIdleRingsLooksForThemEverMoreRarely() throws Exception {
        try (MockPeer peer = new MockPeer(true).upgrade()) {
            RealEnd real = peer.real;
            List<Long> millis = new ArrayList<>();
            for (int round = 0; round < 7; round++) {
                assertThatExceptionOfType(Refusal.class).isThrownBy(() -> real.budget.takeMemory(this, 3 * RING));
                real.runUntilAsleep();
                long nanos = 0;
                while (real.hasTimers()) {
                    real.write("x");
                    nanos += real.nanosUntilTimer();
                    real.advance(real.nanosUntilTimer());
                    real.runUntilAsleep();
                }
                millis.add(TimeUnit.NANOSECONDS.toMillis(nanos));
            }
            assertThat(millis).containsExactly(500L, 1000L, 1500L, 2500L, 4500L, 8500L, 8500L);
            assertThat(real.path()).isEqualTo(StreamPath.SHARED_MEMORY);
        }
    }

    private static void takeAllMappings(Budget budget, List<Lease> leases) throws Refusal {
        Lease nothing = budget.takeMemory("another peer", 0);
        try {
            while (leases.size() <= DefaultBudget.MAPPINGS) {
                leases.add(budget.addMapping("peer " + leases.size() % 2, nothing));
            }
        } catch (Refusal e) {
            assertThat((long) leases.size()).isBetween(DefaultBudget.MAPPINGS / 2, DefaultBudget.MAPPINGS - 1);
        }
    }
}
