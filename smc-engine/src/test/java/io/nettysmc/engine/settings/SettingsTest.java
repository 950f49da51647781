package io.nettysmc.engine.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
    private static SettingValues with(String name, String text) {
        return SettingValues.DEFAULTS.withText(SettingSources.find(name), name, text);
    }

    @ParameterizedTest
    @CsvSource({
        "upgrade, ' AUTO ', AUTO",
        "upgrade, off, OFF",
        "fabrics, 'rdma , shared-memory', 'SHARED_MEMORY,RDMA'",
        "ring_size, 256k, 256 KiB",
        "RINGSIZE, 256 KiB, 256 KiB",
        "memory-budget, 2 GB, 2 GiB",
        "memoryBudget, 0.5g, 512 MiB",
        "memoryBudget, 1000 B, 1000",
        "spinLimit, 50us, 50 us",
        "spinLimit, 50 \u00b5s, 50 us",
        "spinLimit, 0, 0",
        "linkIdleTimeout, 24H, 1 d",
        "meetingTimeoutMillis, 2 s, 2000",
        "sharedDirectory, ' ', ''"
    })
    void aValueIsReadAsPeopleTypeIt(String name, String typed, String meant) {
        assertThat(with(name, typed).show(SettingSources.find(name))).isEqualTo(meant);
    }

    @ParameterizedTest
    @CsvSource({
        "spinLimit, 50, with its unit",
        "spinLimit, 1s, from 0 to 100 ms",
        "spinLimit, 5 weeks, with its unit",
        "spinLimit, 99999999999999999999d, from 0 to 100 ms",
        "memoryBudget, 18014398509481984k, from 0 to 1 TiB",
        "ringSize, 100k, a power of two from 16 KiB to 256 MiB",
        "maxLinks, many, a number from 0 to",
        "meetingTimeoutMillis, 10us, 1 or more milliseconds",
        "meetingTimeoutMillis, 50d, 1 or more milliseconds",
        "rdmaPrefixes, 10.0.0.1, address/length",
        "report, maybe, true or false"
    })
    void aBadValueIsRefusedWithTheValidOnes(String name, String typed, String valid) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> with(name, typed))
                .withMessageStartingWith(name + ": " + typed + " (expected: ")
                .withMessageContaining(valid);
    }

    /** The other settings are read where they are used, and have tests of that. */
    @ParameterizedTest
    @CsvSource({
        "upgrade, off, socket.mode, OFF",
        "fabrics, rdma, socket.fabrics, [RDMA]",
        "upgradeThreshold, 1k, socket.upgradeThreshold, 1024",
        "meetingTimeoutMillis, 7, socket.meetingTimeoutMillis, 7",
        "autocorkSize, 7, socket.autocorkSize, 7",
        "memoryBudget, 8, limits.memoryBudget, 8",
        "memoryBudget, 8, limits.peerMemoryBudget, 6",
        "peerMemoryBudget, 7, limits.peerMemoryBudget, 7",
        "ringSize, 32k, limits.ringSize, 32768",
        "ringSize, 32k, limits.bulkRingSize, 32768",
        "maxRingSize, 1m, limits.maxRingSize, 1048576",
        "maxLinks, 8, limits.maxLinks, 8",
        "maxLinks, 8, limits.maxPeerLinks, 6",
        "maxPeerLinks, 7, limits.maxPeerLinks, 7",
        "maxPendingUpgrades, 7, limits.maxPendingUpgrades, 7",
        "handshakeTimeout, 7ms, limits.handshakeTimeoutNanos, 7000000",
        "linkIdleTimeout, 7ms, limits.linkIdleNanos, 7000000",
        "rdmaPort, net1, rdma.port, net1",
        "rdmaPrefixes, 10.0.0.0/8, rdma.prefixes, [10.0.0.0/8]",
        "rdmaOnWellKnownPorts, true, rdma.wellKnownPorts, true",
        "rdmaTrafficClass, 7, rdma.trafficClass, 7",
        "rdmaServiceLevel, 7, rdma.serviceLevel, 7",
        "rdmaAckTimeout, 7s, rdma.ackTimeout, PT7S",
        "rdmaRelaxedOrdering, true, rdma.relaxedOrdering, true"
    })
    void aValueReachesThePartOfTheEngineThatHeedsIt(String name, String typed, String field, String value) {
        SettingValues values = with(name, typed);

        assertThat((Object) new Parts(SocketSettings.of(values), Limits.of(values), RdmaSettings.of(values)))
                .extracting(field)
                .hasToString(value);
    }

    record Parts(SocketSettings socket, Limits limits, RdmaSettings rdma) {}

    @Test
    void theManualsTableIsTheDefinition() throws IOException {
        String table = Settings.ALL.stream().map(SettingsTest::row).collect(Collectors.joining());

        assertThat(Files.readString(Path.of("../docs/options.md")))
                .withFailMessage("The table of docs/options.md should have these rows:%n%s", table)
                .contains("|---|\n" + table + '\n');
    }

    private static String row(Setting<?> setting) {
        String byDefault = SettingValues.DEFAULTS.show(setting);
        return String.join(
                        " | ",
                        "| `" + setting.name + '`',
                        setting.scope.name().toLowerCase(Locale.ROOT),
                        byDefault.isEmpty() ? "unset" : byDefault,
                        setting.expected(),
                        setting.sentence)
                + " |\n";
    }
}
