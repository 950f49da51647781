package io.nettysmc.engine.upgrade;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.settings.Limits;
import io.nettysmc.engine.settings.SettingValues;
import io.nettysmc.engine.settings.Settings;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BudgetTest {
    private static final int KIB = 1024;
    private static final Limits LIMITS =
            new Limits(1000 * KIB, 600 * KIB, 128 * KIB, 128 * KIB, 256 * KIB, 3, 2, 2, 1, 1);

    private final Budget budget = new Budget(LIMITS);

    private static void assertRefused(Reason reason, String cure, ThrowingCallable call) {
        assertThatExceptionOfType(Refusal.class)
                .isThrownBy(call)
                .withMessageContaining(cure)
                .matches(refusal -> refusal.reason() == reason);
    }

    @Test
    void limitsMemoryInAllAndPerPeer() throws Refusal {
        Lease first = budget.takeMemory("a", 600 * KIB);
        assertRefused(Reason.MEMORY_BUDGET, "memoryBudget", () -> budget.takeMemory("a", 1));
        budget.takeMemory("b", 400 * KIB);
        assertRefused(Reason.MEMORY_BUDGET, "memoryBudget", () -> budget.takeMemory("c", 1));
        first.release();
        first.release();
        budget.takeMemory("a", 600 * KIB);
        assertRefused(Reason.MEMORY_BUDGET, "memoryBudget", () -> budget.takeMemory("c", 1));
    }

    @Test
    void memoryInUseAlreadyIsChargedEvenBeyondTheLimit() throws Refusal {
        Lease rings = budget.takeMemory("a", 600 * KIB);
        Runnable refund = budget.chargeMemory("a", 100 * KIB);
        rings.release();
        budget.takeMemory("a", 500 * KIB);
        assertRefused(Reason.MEMORY_BUDGET, "memoryBudget", () -> budget.takeMemory("a", 1));
        refund.run();
        budget.takeMemory("a", 100 * KIB);
        assertRefused(Reason.MEMORY_BUDGET, "memoryBudget", () -> budget.takeMemory("a", 1));
    }

    @Test
    void limitsLinksInAllAndPerPeer() throws Refusal {
        Lease first = budget.takeLink("a");
        budget.takeLink("a");
        assertRefused(Reason.LINK_LIMIT, "maxLinks", () -> budget.takeLink("a"));
        budget.takeLink("b");
        assertRefused(Reason.LINK_LIMIT, "maxLinks", () -> budget.takeLink("c"));
        first.release();
        budget.takeLink("c");
    }

    @Test
    void limitsPendingUpgrades() throws Refusal {
        Lease first = budget.takeUpgrade(true);
        budget.takeUpgrade(true);
        assertRefused(Reason.TOO_MANY_UPGRADES, "maxPendingUpgrades", () -> budget.takeUpgrade(true));

        first.release();
        budget.takeUpgrade(true);
    }

    @Test
    void connectionsThatOnlyLookLeavePlacesForThoseWhosePeerWaits() throws Refusal {
        Budget four = new Budget(new Limits(KIB, KIB, KIB, KIB, KIB, 1, 1, 4, 1, 1));
        for (int i = 0; i < 3; i++) {
            four.takeUpgrade(false);
        }
        assertRefused(Reason.TOO_MANY_UPGRADES, "maxPendingUpgrades", () -> four.takeUpgrade(false));
        four.takeUpgrade(true);
    }

    @Test
    void idleRingsAreLookedForBeforeALargeBudgetRunsOut() throws Refusal {
        Budget large = new Budget(Limits.of(SettingValues.DEFAULTS.with(Settings.MEMORY_BUDGET, 512L << 20)));
        List<Runnable> tasks = new ArrayList<>();
        new UpgradeHost(new Loop(null, tasks::add, () -> 0, false), large, List.of(), () -> 0);
        int count = 0;
        for (; tasks.isEmpty(); count++) {
            large.takeMemory("a", 2L * large.ringSizes().defaultRingSize());
        }
        assertThat(count).isGreaterThan(5000);
        for (int i = 0; i < 1000; i++) {
            large.takeMemory("a", 2L * large.ringSizes().defaultRingSize());
        }
    }

    @Test
    void largeRingsTakeNoMoreThanAnEighthOfAPeersShare() throws Refusal {
        Budget roomy = new Budget(new Limits(9000 * KIB, 8192 * KIB, 64 * KIB, 512 * KIB, 512 * KIB, 1, 1, 1, 1, 1));
        roomy.takeMemory("a", 512 * KIB);
        assertThat(roomy.ringSizes().bulkRingSize()).isEqualTo(512 * KIB);
        roomy.takeMemory("b", 1);
        assertThat(roomy.ringSizes().bulkRingSize()).isEqualTo(64 * KIB);
    }

    @Test
    void defaultRingsShrinkAsTheMemoryGoes() throws Refusal {
        budget.takeMemory("a", 250 * KIB - 1);
        assertThat(budget.ringSizes().defaultRingSize()).isEqualTo(128 * KIB);

        Lease first = budget.takeMemory("a", 1);
        assertThat(budget.ringSizes().defaultRingSize()).isEqualTo(32 * KIB);
        Lease second = budget.takeMemory("a", 125 * KIB);
        assertThat(budget.ringSizes().defaultRingSize()).isEqualTo(16 * KIB);
        assertThat(budget.ringSizes().bulkRingSize()).isEqualTo(32 * KIB);

        first.release();
        second.release();
        assertThat(budget.ringSizes().defaultRingSize()).isEqualTo(128 * KIB);
    }

    @Test
    void aShortageAsksEachLoopOnceToLookForIdleRings() throws Refusal {
        List<Runnable> tasks = new ArrayList<>();
        UpgradeHost loop = new UpgradeHost(new Loop(null, tasks::add, () -> 0, false), budget, List.of(), () -> 0);
        assertThat(budget.process.totalMemoryLimit()).isEqualTo(LIMITS.memoryBudget());
        budget.takeMemory("a", 600 * KIB);
        assertThat(tasks).isEmpty();
        for (int i = 0; i < 2; i++) {
            assertRefused(Reason.MEMORY_BUDGET, "memoryBudget", () -> budget.takeMemory("a", 1));
        }
        assertThat(tasks).hasSize(1);
        tasks.remove(0).run();
        assertRefused(Reason.MEMORY_BUDGET, "memoryBudget", () -> budget.takeMemory("a", 1));
        assertThat(tasks).hasSize(1);

        loop.close();
        assertThat(budget.process.totalMemoryLimit()).isZero();
    }

    @Test
    void threadsNeverHoldMoreThanTheLimit() {
        Quota quota = new Quota(2, 2);
        AtomicInteger holders = new AtomicInteger();
        AtomicInteger granted = new AtomicInteger();
        IntStream.range(0, 200_000).parallel().forEach(i -> {
            Lease lease = quota.take(i % 3, 2);
            if (lease != null) {
                assertThat(holders.incrementAndGet()).isOne();
                granted.incrementAndGet();
                holders.decrementAndGet();
                lease.release();
            }
        });
        assertThat(granted).hasPositiveValue();
        assertThat(quota.used()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"-2147483648, 16384", "0, 16384", "16384, 16384", "16385, 32768", "2147483647, 262144"})
    void anyWishFitsAPowerOfTwoWithinTheLimits(int wish, int size) {
        assertThat(LIMITS.fit(wish)).isEqualTo(size);
    }
}
