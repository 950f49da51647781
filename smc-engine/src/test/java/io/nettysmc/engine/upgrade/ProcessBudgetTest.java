package io.nettysmc.engine.upgrade;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.settings.Limits;
import io.nettysmc.engine.status.Refusal;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Groups that share 1000 KiB, of which one peer may take 750. */
class ProcessBudgetTest {
    private static final int KIB = 1024;
    private static final int MAPPINGS = 8;

    private final ProcessBudget process = new ProcessBudget(MAPPINGS);
    private final Budget first = new Budget(limits(750), process, true);
    private final Budget second = new Budget(limits(750), process, true);

    private static Limits limits(int peerKib) {
        return new Limits(1000 * KIB, peerKib * KIB, 64 * KIB, 64 * KIB, 256 * KIB, 1, 1, 1, 1, 1);
    }

    /** Returns the tasks that the loop gets, which are requests for its idle rings. */
    private static List<Runnable> addLoop(Budget group) {
        List<Runnable> tasks = new ArrayList<>();
        new UpgradeHost(new Loop(null, tasks::add, () -> 0, false), group, List.of(), () -> 0);
        return tasks;
    }

    private static void assertRefused(Budget group, Object peer, int bytes) {
        assertThatExceptionOfType(Refusal.class)
                .isThrownBy(() -> group.takeMemory(peer, bytes))
                .withMessageContaining("The process's default ring memory budget");
    }

    @Test
    void theLimitsHoldAcrossGroups() throws Refusal {
        Lease lease = first.takeMemory("a", 750 * KIB);
        assertRefused(second, "a", 1);
        Runnable refund = first.chargeMemory("b", 250 * KIB);
        assertRefused(second, "c", 1);

        lease.release();
        refund.run();

        second.takeMemory("a", 750 * KIB);
        second.takeMemory("c", 250 * KIB);
        assertThat(first.use().memory()).isZero();
        assertThat(first.use().pooledMemory()).isEqualTo(1000 * KIB);
    }

    @Test
    void aGroupsLimitForOnePeerCountsOnlyThatGroup() throws Refusal {
        Budget strict = new Budget(limits(100), process, true);
        List<Runnable> elsewhere = addLoop(first);
        first.takeMemory("a", 500 * KIB);

        strict.takeMemory("a", 100 * KIB);
        assertRefused(strict, "a", 1);

        assertThat(strict.use().pooledMemory()).isEqualTo(600 * KIB);
        assertThat(elsewhere).isEmpty();
    }

    @Test
    void ringsShrinkAsOtherGroupsUseTheMemory() throws Refusal {
        assertThat(second.ringSizes().grantPeerWish(256 * KIB)).isEqualTo(256 * KIB);
        assertThat(second.ringSizes().bulkRingSize()).isEqualTo(64 * KIB);

        first.takeMemory("a", 250 * KIB);

        assertThat(List.of(
                        second.ringSizes().defaultRingSize(),
                        second.ringSizes().bulkRingSize(),
                        second.ringSizes().grantPeerWish(256 * KIB)))
                .containsOnly(16 * KIB);
    }

    @Test
    void aRefusalAsksEveryGroupThatSharesForIdleRings() throws Refusal {
        ProcessBudget otherCopy = new ProcessBudget(MAPPINGS);
        Budget inOtherCopy = new Budget(limits(750), otherCopy, true);
        List<List<Runnable>> asked = List.of(addLoop(first), addLoop(second), addLoop(inOtherCopy));
        otherCopy.adopt(process.export());
        List<Runnable> ended = new ArrayList<>();
        new UpgradeHost(new Loop(null, ended::add, () -> 0, false), inOtherCopy, List.of(), () -> 0).close();
        List<List<Runnable>> spared = List.of(addLoop(new Budget(limits(750), process, false)), ended);
        inOtherCopy.takeMemory("a", 750 * KIB);
        assertThat(asked).allMatch(List::isEmpty);

        assertRefused(second, "a", 100 * KIB);

        assertThat(asked).noneMatch(List::isEmpty);
        assertThat(spared).allMatch(List::isEmpty);
    }

    @Test
    void onePeerLeavesAQuarterOfTheMappingsWhateverTheGroupsBudgets() throws Refusal {
        Budget own = new Budget(limits(750), process, false);
        for (int i = 0; i < 3; i++) {
            map(first, "a");
            map(own, "a");
        }
        assertThatExceptionOfType(Refusal.class).isThrownBy(() -> map(second, "a"));

        map(second, "b");
        Lease last = map(own, "b");
        assertThatExceptionOfType(Refusal.class).isThrownBy(() -> map(own, "c"));
        last.release();
        map(own, "c");
    }

    private static Lease map(Budget group, Object peer) throws Refusal {
        return group.addMapping(peer, group.takeMemory(peer, 1));
    }

    @Test
    void theTotalsCountItOnce() throws Refusal {
        Budget own = new Budget(limits(750), process, false);
        for (Budget group : List.of(first, second, own)) {
            addLoop(group);
            group.takeMemory("a", 100 * KIB);
        }

        assertThat(process.totalMemoryLimit()).isEqualTo(2000 * KIB);
        assertThat(process.totalMemoryUsed()).isEqualTo(300 * KIB);
    }
}
