package io.nettysmc.engine.shared;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.engine.linux.AddressSpace;
import io.nettysmc.engine.linux.Gather;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RangesTest {
    private final ByteBuffer array = ByteBuffer.allocateDirect(16 * 2000).order(ByteOrder.nativeOrder());
    private final Gather gather = new Gather();

    @ParameterizedTest(name = "skipping {0} and taking {1}")
    @CsvSource({
        "0, 100, 1000+10 3000+20 4000+30",
        "4, 100, 1004+6 3000+20 4000+30",
        "10, 100, 3000+20 4000+30",
        "0, 10, 1000+10",
        "12, 5, 3002+5",
        "29, 2, 3019+1 4000+1",
        "60, 100, ''",
        "0, 0, ''"
    })
    void givesJustTheBytesThatAreAskedFor(long skipped, long limit, String expected) {
        iovecs(10, 0, 20, 30).addTo(gather, skipped, limit);

        assertThat(IntStream.range(0, gather.count())
                        .mapToObj(i -> gather.address(i) + "+" + gather.length(i))
                        .collect(Collectors.joining(" ")))
                .isEqualTo(expected);
    }

    @Test
    void stopsWhenTheGatherIsFull() {
        int[] lengths = new int[2000];
        Arrays.fill(lengths, 1);

        iovecs(lengths).addTo(gather, 0, Long.MAX_VALUE);

        assertThat(gather.isFull()).isTrue();
    }

    @Test
    void theLengthMayExceedAnInt() {
        assertThat(iovecs(Integer.MAX_VALUE, Integer.MAX_VALUE).length()).isEqualTo(2L * Integer.MAX_VALUE);
    }

    /** The ranges start at 1000, 2000 and so on. Nothing reads from there. */
    private Ranges iovecs(int... lengths) {
        for (int i = 0; i < lengths.length; i++) {
            array.putLong(1000L * (i + 1)).putLong(lengths[i]);
        }
        return new Ranges.Iovecs(AddressSpace.addressOf(array.clear()), lengths.length);
    }
}
