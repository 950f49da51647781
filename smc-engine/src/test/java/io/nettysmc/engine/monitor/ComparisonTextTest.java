package io.nettysmc.engine.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.engine.monitor.Comparison.Sample;
import java.util.List;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

class ComparisonTextTest {
    /** Turns of two seconds, each with 100 MB and 1,000 messages. */
    private static List<Sample> turns(double fabricBytes, double... cpuSeconds) {
        return DoubleStream.of(cpuSeconds)
                .mapToObj(cpu -> new Sample(2, cpu, 1e8 - fabricBytes, fabricBytes, 1000))
                .toList();
    }

    /** The deviation of 8 to 12 is 1.581, so the margin of their mean is 1.963. */
    @Test
    void aClearGainHasItsSizeAndItsSpread() {
        assertThat(ComparisonText.of(turns(0, 0.8, 0.9, 1, 1.1, 1.2), turns(9e7, 0.4, 0.4, 0.4, 0.4, 0.4)))
                .containsPattern("CPU ms for each MB +10 \\+- 1.96 +4 \\+- 0 +-60% \\+- 20%")
                .containsPattern("Messages sent a second +500 \\+- 0 +500 \\+- 0 +within the noise")
                .contains("0% while off, 90% while on");
    }

    @Test
    void aLossIsShownToo() {
        assertThat(ComparisonText.of(turns(0, 1, 1, 1, 1, 1), turns(1e8, 1.4, 1.5, 1.5, 1.5, 1.6)))
                .containsPattern("CPU ms .* \\+50% \\+- 9%");
    }

    @Test
    void aGainThatTheTurnsDisagreeOnIsNoise() {
        assertThat(ComparisonText.of(turns(0, 1, 1, 1, 1, 1), turns(1e8, 0.5, 1.2, 0.6, 1.1, 0.7)))
                .containsPattern("CPU ms .* within the noise");
    }
}
