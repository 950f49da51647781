package io.nettysmc.testsuite.settings;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.failureOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelOption;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.SmcChannelOption;
import io.nettysmc.channel.SmcIoHandler;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.channel.SmcSocketChannel;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Pair;
import java.time.Duration;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A bad value is refused at once, with its name and what is allowed. */
class RefusedSettingsTest {
    private static Arguments setting(String message, Consumer<SmcIoHandlerConfig> action) {
        return arguments(message, action);
    }

    static Stream<Arguments> groupSettings() {
        String sizes = " (expected: a power of two from 16384 to 268435456)";
        return Stream.of(
                setting("memoryBudget: -1 (expected: 0 to ", config -> config.setMemoryBudget(-1)),
                setting("peerMemoryBudget: -1 (expected: 0 to ", config -> config.setPeerMemoryBudget(-1)),
                setting("ringSize: 100000" + sizes, config -> config.setRingSize(100_000)),
                setting("ringSize: 8192" + sizes, config -> config.setRingSize(8192)),
                setting("maxRingSize: 536870912" + sizes, config -> config.setMaxRingSize(512 * MIB)),
                setting("maxLinks: -1 (expected: 0 to ", config -> config.setMaxLinks(-1)),
                setting("maxPeerLinks: -1 (expected: 0 to ", config -> config.setMaxPeerLinks(-1)),
                setting("maxPendingUpgrades: 0 (expected: 1 to ", config -> config.setMaxPendingUpgrades(0)),
                setting("spinLimit: PT1S (expected: PT0S to ", config -> config.setSpinLimit(Duration.ofSeconds(1))),
                setting("handshakeTimeout: PT0S (expected: ", config -> config.setHandshakeTimeout(Duration.ZERO)),
                setting("linkIdleTimeout: PT0S (expected: ", config -> config.setLinkIdleTimeout(Duration.ZERO)),
                setting(
                        "ringSize: 1048576 (expected: 16384 to 65536)",
                        config ->
                                SmcIoHandler.newFactory(config.setRingSize(MIB).setMaxRingSize(64 * KIB))));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("groupSettings")
    void ofAGroup(String message, Consumer<SmcIoHandlerConfig> action) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> action.accept(new SmcIoHandlerConfig()))
                .withMessageStartingWith(message);
    }

    static Stream<Arguments> channelOptions() {
        return Stream.of(
                arguments(SmcChannelOption.MEETING_TIMEOUT_MILLIS, 0, "MEETING_TIMEOUT_MILLIS: 0 (expected: 1 to "),
                arguments(SmcChannelOption.UPGRADE_THRESHOLD, -1, "UPGRADE_THRESHOLD: -1 (expected: 0 to "),
                arguments(SmcChannelOption.AUTOCORK_SIZE, -1, "AUTOCORK_SIZE: -1 (expected: 0 to "),
                arguments(SmcChannelOption.FABRICS, Set.of(), "FABRICS: [] (expected: SHARED_MEMORY, RDMA"),
                arguments(SmcChannelOption.FABRICS, Set.of(DataPath.TCP), "FABRICS: [TCP] (expected: SHARED_MEMORY"),
                arguments(SmcChannelOption.UPGRADE, UpgradeMode.REQUIRED, "UPGRADE cannot become REQUIRED"),
                arguments(ChannelOption.SO_SNDBUF, -1, "SO_SNDBUF: -1 (expected: 0 to "),
                arguments(ChannelOption.SO_RCVBUF, -1, "SO_RCVBUF: -1 (expected: 0 to "));
    }

    @ParameterizedTest(name = "{2}")
    @MethodSource("channelOptions")
    <T> void ofAnActiveChannel(ChannelOption<T> option, T value, String message) {
        try (Node node = Node.smc()) {
            ChannelConfig config = Pair.connect(node, node).client().channel().config();
            T before = config.getOption(option);

            assertThatThrownBy(() -> config.setOption(option, value)).hasMessageStartingWith(message);
            assertThat(config.getOption(option)).isEqualTo(before);
        }
    }

    @Test
    void aChannelOnAnotherTransportsLoop() {
        try (Node epoll = Node.epoll()) {
            SmcSocketChannel channel = new SmcSocketChannel();

            assertThat(failureOf(epoll.group().register(channel))).hasMessageContaining("incompatible event loop");
            channel.unsafe().closeForcibly();
        }
    }
}
