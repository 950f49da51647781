package io.nettysmc.engine.shm;

import static io.nettysmc.engine.shm.RealEnd.RING;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.engine.settings.DefaultBudget;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.upgrade.Budget;
import io.nettysmc.engine.upgrade.Lease;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;

/** Connections for which there is no room. */
class ShortagesTest {
    @Test
    void ringsAreRefusedOnceAllGroupsTogetherHaveHalfOfTheMappings() throws Exception {
        Assumptions.assumeTrue(DefaultBudget.MAPPINGS <= 1 << 20, "vm.max_map_count is too high to reach");
        List<Lease> others = new ArrayList<>();
        try (MockPeer peer = new MockPeer(true)) {
            peer.enterLink(peer.awaitInvitation());
            takeAllMappings(others);
            peer.side.send(MockPeer.proposal(RING));
            assertThat(peer.receive(ShmMessage.Type.DECLINE).reason()).isEqualTo(Reason.MEMORY_BUDGET);
            assertThat(peer.real.upgrade.status().refusal()).hasMessageContaining("vm.max_map_count");
            peer.assertPlainTcp();
        } finally {
            others.forEach(Lease::release);
        }
    }

    private static void takeAllMappings(List<Lease> leases) throws Refusal {
        Budget anotherGroup = new Budget(RealEnd.LIMITS);
        Lease nothing = anotherGroup.takeMemory("another peer", 0);
        try {
            while (leases.size() <= DefaultBudget.MAPPINGS) {
                leases.add(anotherGroup.addMapping(nothing));
            }
        } catch (Refusal e) {
            assertThat((long) leases.size()).isBetween(DefaultBudget.MAPPINGS / 2, DefaultBudget.MAPPINGS - 1);
        }
    }
}
