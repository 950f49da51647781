package io.nettysmc.engine.linux;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

class SynPacketTest {
    private static final String IPV4 = "4500003c00004000bb06" + "00".repeat(10);
    private static final String IPV6 = "60000000002806b9" + "00".repeat(32);
    private static final String TCP_OF_40 = "00".repeat(12) + "a002" + "00".repeat(6);
    private static final String MSS_AND_SACK = "020405b40402";

    private static SynPacket parse(String hex) {
        return SynPacket.parse(ByteBuffer.wrap(Arrays.copyOf(HexFormat.of().parseHex(hex), SynPacket.MAX_SIZE)));
    }

    @Test
    void readsTheHopLimitAndTheTimestampOfBothFamilies() {
        String tcp = TCP_OF_40 + MSS_AND_SACK + "01080afedcba9800000000030307";
        assertThat(parse(IPV4 + tcp)).isEqualTo(new SynPacket(187, 0xfedcba98));
        assertThat(parse(IPV6 + tcp)).isEqualTo(new SynPacket(185, 0xfedcba98));
    }

    @Test
    void findsNoTimestampInOtherOrBrokenOptions() {
        assertThat(parse(IPV4 + TCP_OF_40 + MSS_AND_SACK).timestamp()).isNull();
        assertThat(parse(IPV4 + TCP_OF_40 + "0200".repeat(10)).timestamp()).isNull();
        assertThat(parse(IPV4 + TCP_OF_40 + "02ff").timestamp()).isNull();
    }

    @Test
    void nothingWasSaved() {
        assertThat(parse("")).isNull();
    }
}
