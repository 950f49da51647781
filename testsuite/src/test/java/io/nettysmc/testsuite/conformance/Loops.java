package io.nettysmc.testsuite.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.nettysmc.channel.SmcEventLoopGroup;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.testsuite.support.Waiting;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The event loops of one class in one row. Each end has its own, since some tests block one until the other acts. */
record Loops(EventLoopGroup server, EventLoopGroup client) {

    static Loops of(Row row) {
        // Every pair of loops has a link, and an emulated device is slow to make one.
        int threads = LabTimeouts.IN_LAB ? 1 : 2;
        return new Loops(newGroup(row == Row.NIO_SERVER, threads), newGroup(row == Row.NIO_CLIENT, threads));
    }

    private static EventLoopGroup newGroup(boolean nio, int threads) {
        if (nio) {
            return new MultiThreadIoEventLoopGroup(threads, NioIoHandler.newFactory());
        }
        SmcIoHandlerConfig config = new SmcIoHandlerConfig();
        return new SmcEventLoopGroup(
                threads, LabTimeouts.IN_LAB ? config.setHandshakeTimeout(LabTimeouts.LIMIT) : config);
    }

    void shutDown() throws InterruptedException {
        List<EventLoopGroup> groups = List.of(client, server);
        // This time-out is longer than the wait below, so that it cannot hide a hang.
        groups.forEach(group -> group.shutdownGracefully(0, 2 * Waiting.DEADLINE.toSeconds(), TimeUnit.SECONDS));
        for (EventLoopGroup group : groups) {
            assertThat(group.awaitTermination(Waiting.DEADLINE.toSeconds(), TimeUnit.SECONDS))
                    .as("loops terminated")
                    .isTrue();
        }
    }
}
