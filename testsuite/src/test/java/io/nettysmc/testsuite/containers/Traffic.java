package io.nettysmc.testsuite.containers;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.FallbackReason;
import io.nettysmc.channel.SmcChannelOption;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Node;

/** Checked exchanges between an end and its answering peer. They run in a container. */
final class Traffic {
    private Traffic() {}

    /** Makes connections look once, before any byte, and for as long as an emulated host needs to answer. */
    static Node lookingAtOnce(Node node) {
        return node.option(SmcChannelOption.UPGRADE_THRESHOLD, 0)
                .option(SmcChannelOption.MEETING_TIMEOUT_MILLIS, System.getenv("LAB_ROLE") == null ? 2_000 : 20_000);
    }

    /** Makes clients that mark their SYN, and never come to a meeting, so that a token would spoil their stream. */
    static Node markingButNotLooking(Node node) {
        return node.initializing(channel -> channel.pipeline().addLast(new ChannelInboundHandlerAdapter() {
            @Override
            public void channelActive(ChannelHandlerContext ctx) {
                channel.config().setOption(SmcChannelOption.UPGRADE, UpgradeMode.OFF);
                ctx.fireChannelActive();
            }
        }));
    }

    static End exchange(End end, int size) {
        end.stopAnswering(); // Its node may serve too.
        end.send(size);
        end.awaitReceived(end.sent());
        return end;
    }

    /** Goes on until the answers come by shared memory. */
    static End untilMoved(End end) {
        long before = end.receivedByFabric();
        eventually(() -> assertThat(exchange(end, 32 * KIB).receivedByFabric())
                .as(end::toString)
                .isGreaterThan(before));
        assertThat(end.smc().dataPath()).isEqualTo(DataPath.SHARED_MEMORY);
        return exchange(end, MIB);
    }

    /** Goes on until the end has given up for this reason, and then shows that the stream is exact, on TCP. */
    static End untilRefused(End end, FallbackReason reason, String words) {
        eventually(() -> {
            assertThat(exchange(end, 32 * KIB).fallbackReason())
                    .as(end::toString)
                    .isEqualTo(reason);
            assertThat(end.smc().fallback().message()).contains(words);
        });
        assertThat(exchange(end, MIB).receivedByFabric()).isZero();
        return end;
    }

    /** At a server: every byte so far was right, and no connection has ended. */
    static void assertAllExact(Node node) {
        assertThat(node.backlog())
                .isNotEmpty()
                .allMatch(end -> end.received() > 0 && end.events().isEmpty());
    }
}
