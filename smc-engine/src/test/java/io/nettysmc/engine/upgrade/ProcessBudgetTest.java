package io.nettysmc.engine.upgrade;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.settings.Limits;
import io.nettysmc.engine.status.Refusal;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Groups that share 1000 KiB, of which one peer may take 750. */
class ProcessBudgetTest {
    private static final int KIB = 1024;

    private final ProcessBudget process = new ProcessBudget();
    private final Budget first = new Budget(limits(750), process);
    private final Budget second = new Budget(limits(750), process);
    private final List<Runnable> leaving = new ArrayList<>();

    private static Limits limits(int peerKib) {
        return new Limits(1000 * KIB, peerKib * KIB, 64 * KIB, 64 * KIB, 256 * KIB, 1, 1, 1, 1, 1);
    }

    /** Returns the tasks that the loop gets, which are requests for its idle rings. */
    private List<Runnable> addLoop(Budget group) {
        List<Runnable> tasks = new ArrayList<>();
        Reclaimer reclaimer = new Reclaimer(new Loop(null, tasks::add, () -> 0, false));
        group.join(reclaimer);
        leaving.add(() -> group.leave(reclaimer));
        return tasks;
    }

    @AfterEach
    void endLoops() {
        leaving.forEach(Runnable::run);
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
        assertThat(first.memoryUsed()).isZero();
        assertThat(first.budgetUsed()).isEqualTo(1000 * KIB);
    }

    @Test
    void aGroupsLimitForOnePeerCountsOnlyThatGroup() throws Refusal {
        Budget strict = new Budget(limits(100), process);
        List<Runnable> elsewhere = addLoop(first);
        first.takeMemory("a", 500 * KIB);

        strict.takeMemory("a", 100 * KIB);
        assertRefused(strict, "a", 1);

        assertThat(strict.budgetUsed()).isEqualTo(600 * KIB);
        assertThat(elsewhere).isEmpty();
    }

    @Test
    void ringsShrinkAsOtherGroupsUseTheMemory() throws Refusal {
        assertThat(second.grantPeerWish(256 * KIB)).isEqualTo(256 * KIB);
        assertThat(second.bulkRingSize()).isEqualTo(64 * KIB);

        first.takeMemory("a", 250 * KIB);

        assertThat(List.of(second.defaultRingSize(), second.bulkRingSize(), second.grantPeerWish(256 * KIB)))
                .containsOnly(16 * KIB);
    }

    @Test
    void aRefusalAsksEveryGroupThatSharesForIdleRings() throws Refusal {
        ProcessBudget otherCopy = new ProcessBudget();
        otherCopy.adopt(process.export());
        otherCopy.offerIdleRings();
        ProcessBudget endedCopy = new ProcessBudget();
        endedCopy.adopt(process.export());
        endedCopy.offerIdleRings().run();
        Budget inOtherCopy = new Budget(limits(750), otherCopy);
        List<List<Runnable>> asked = List.of(addLoop(first), addLoop(second), addLoop(inOtherCopy));
        List<List<Runnable>> spared =
                List.of(addLoop(new Budget(limits(750))), addLoop(new Budget(limits(750), endedCopy)));
        inOtherCopy.takeMemory("a", 750 * KIB);
        assertThat(asked).allMatch(List::isEmpty);

        assertRefused(second, "a", 100 * KIB);

        assertThat(asked).noneMatch(List::isEmpty);
        assertThat(spared).allMatch(List::isEmpty);
    }

    @Test
    void theTotalsCountItOnce() throws Refusal {
        long limit = Budget.totalMemoryLimit();
        long used = Budget.totalMemoryUsed();
        Budget own = new Budget(limits(750));
        for (Budget group : List.of(first, second, own)) {
            addLoop(group);
            group.takeMemory("a", 100 * KIB);
        }

        assertThat(Budget.totalMemoryLimit() - limit).isEqualTo(2000 * KIB);
        assertThat(Budget.totalMemoryUsed() - used).isEqualTo(300 * KIB);
    }
}
