package io.nettysmc.testsuite.settings;

import static io.nettysmc.testsuite.support.Waiting.failureOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelOption;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.SmcChannelOption;
import io.nettysmc.channel.SmcSocketChannel;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Pair;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A bad value is refused at once, with its name and what is allowed. */
class RefusedSettingsTest {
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
