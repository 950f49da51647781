package io.nettysmc.engine.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.engine.settings.SocketSettings;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LifetimesTest {
    private final Lifetimes lifetimes = new Lifetimes();

    private record Usage(long transfers, long bytes) {}

    private static Usage exchanges(long count) {
        return new Usage(2 * count, 128 * count);
    }

    private static Usage echo(long bytes) {
        return new Usage(2 + bytes / 65_536, 2 * bytes);
    }

    private void close(int count, Usage usage) {
        for (int i = 0; i < count; i++) {
            lifetimes.add(usage.transfers, usage.bytes);
        }
    }

    @Test
    void aFewConnectionsChangeNothing() {
        close(15, exchanges(10));
        assertThat(lifetimes.threshold()).isEqualTo(SocketSettings.DEFAULT_UPGRADE_THRESHOLD);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 10, 40})
    void afterShortConnectionsOnlyALongOneMoves(int count) {
        close(16, exchanges(count));
        assertThat(lifetimes.threshold()).isEqualTo(Lifetimes.PATIENT_THRESHOLD);
    }

    @ParameterizedTest
    @ValueSource(ints = {200_000, 2_000_000, 8_000_000, 20_000_000})
    void anEchoThatIsOverBeforeRingsCouldPayStaysOnTcp(int bytes) {
        close(16, echo(bytes));
        assertThat(lifetimes.threshold()).isGreaterThan(echo(bytes).bytes);
    }

    @Test
    void largeRingsGoOnlyWhereAConnectionHasBeenLongEnoughForThem() {
        assertThat(lifetimes.largeRingsPay()).isTrue();

        close(16, echo(60_000_000));
        assertThat(lifetimes.threshold()).isEqualTo(Lifetimes.MIN_TRANSFER);
        assertThat(lifetimes.largeRingsPay()).isFalse();

        close(15, echo(60_000_000));
        close(1, echo(Lifetimes.LARGE_RING_PAYS_FROM));
        assertThat(lifetimes.largeRingsPay()).isTrue();
    }

    @Test
    void oneEndlessConnectionDoesNotOutweighManyShortOnes() {
        close(64, exchanges(10));
        close(1, exchanges(1_000_000_000));
        close(1, echo(1L << 40));
        assertThat(lifetimes.threshold()).isGreaterThanOrEqualTo(Lifetimes.PATIENT_THRESHOLD);
    }

    @Test
    void afterLongConnectionsTheNextMovesAtOnceUntilTheyAreForgotten() {
        close(16, exchanges(100));
        assertThat(lifetimes.threshold()).isEqualTo(Lifetimes.MIN_TRANSFER);

        close(64, exchanges(10));
        assertThat(lifetimes.threshold()).isEqualTo(Lifetimes.PATIENT_THRESHOLD);
    }

    @Test
    void amongMixedConnectionsItLetsTheShortOnesEnd() {
        close(60, exchanges(5));
        close(4, exchanges(5000));
        assertThat(lifetimes.threshold())
                .isBetween(
                        exchanges(6).transfers * Lifetimes.MIN_TRANSFER,
                        exchanges(30).transfers * Lifetimes.MIN_TRANSFER);
    }
}
