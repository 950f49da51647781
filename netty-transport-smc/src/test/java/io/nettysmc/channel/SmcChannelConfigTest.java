package io.nettysmc.channel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.netty.channel.Channel;
import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelOption;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The options of both channels, before they have a loop. */
class SmcChannelConfigTest {
    private final List<Channel> channels = List.of(new SmcSocketChannel(), new SmcServerSocketChannel());
    private final List<ChannelConfig> configs =
            channels.stream().map(Channel::config).toList();

    @AfterEach
    void close() {
        channels.forEach(channel -> channel.unsafe().closeForcibly());
    }

    static Stream<Arguments> options() {
        return Stream.of(
                arguments(SmcChannelOption.UPGRADE, UpgradeMode.AUTO, UpgradeMode.REQUIRED),
                arguments(SmcChannelOption.FABRICS, Set.of(DataPath.SHARED_MEMORY), Set.of(DataPath.RDMA)),
                arguments(SmcChannelOption.UPGRADE_THRESHOLD, 64 * 1024, 0),
                arguments(SmcChannelOption.MEETING_TIMEOUT_MILLIS, 2000, 1),
                arguments(SmcChannelOption.AUTOCORK_SIZE, 64 * 1024, 0));
    }

    @ParameterizedTest
    @MethodSource("options")
    <T> void anOptionHasItsDefaultUntilItIsSetOnThatChannel(ChannelOption<T> option, T usual, T other) {
        for (ChannelConfig config : configs) {
            assertThat(config.getOption(option)).isEqualTo(usual);

            assertThat(config.setOption(option, other)).isTrue();

            assertThat(config.getOption(option)).isEqualTo(other);
            assertThat(config.getOptions()).containsEntry(option, other);
        }
    }

    @Test
    void anUnknownOptionIsDeclinedAsNettyExpects() {
        ChannelOption<Integer> unknown = ChannelOption.valueOf("unknown");
        for (ChannelConfig config : configs) {
            assertThat(config.setOption(unknown, 1)).isFalse();
            assertThat(config.getOption(unknown)).isNull();
        }
    }

    @Test
    void nullIsNoValue() {
        for (ChannelConfig config : configs) {
            assertThatNullPointerException().isThrownBy(() -> config.setOption(SmcChannelOption.UPGRADE, null));
        }
    }

    @Test
    void aBadBacklogIsNamedAndChangesNothing() {
        ChannelConfig server = configs.get(1);
        server.setOption(ChannelOption.SO_BACKLOG, 5);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> server.setOption(ChannelOption.SO_BACKLOG, -1))
                .withMessageStartingWith("SO_BACKLOG: -1 (expected: 0 to ");
        assertThat(server.getOption(ChannelOption.SO_BACKLOG)).isEqualTo(5);
    }

    @Test
    void aDescriptorMustBeOfATcpSocket() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new SmcSocketChannel(-1))
                .withMessageContaining("expected: the descriptor of an open TCP socket");
    }
}
