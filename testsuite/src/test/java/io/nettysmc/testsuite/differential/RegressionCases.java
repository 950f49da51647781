package io.nettysmc.testsuite.differential;

import static io.nettysmc.testsuite.differential.End.OK;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.socket.SocketChannel;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.testsuite.differential.End.View;
import io.nettysmc.testsuite.differential.Network.Pair;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;

/** Cases that Netty's own transports once got wrong. */
abstract class RegressionCases {
    private static final int SMALLEST_RING = 16 * 1024;
    private static final int CHUNK = 64 * 1024;

    /** A write that any ring has room for. */
    private static final int PIECE = SMALLEST_RING / 2;

    /** More {@link #PIECE}s than the rings and the socket buffers hold. */
    private static final int TOO_MANY = 256;

    private static final List<String> CLEAN_LIFE = List.of("active", "inactive", "unregistered");

    private Network network;
    private Pair pair;
    private End client;
    private End server;

    private void connect(Path path, Consumer<SocketChannel> setUp) {
        network = new Network(path, new SmcIoHandlerConfig().setRingSize(SMALLEST_RING));
        pair = network.connect(setUp);
        client = pair.client();
        server = pair.server();
    }

    @AfterEach
    void checkPathAndBytes() {
        network.close();
        network.assertPathTaken(pair);
        pair.ends().forEach(end -> assertThat(end.view().names()).doesNotContain("wrong bytes"));
    }

    @OnEachPath
    void readJustAfterAutoReadGoesOffOnTheLoop(Path path) {
        connect(path, channel -> {});
        readOnceAfterAutoReadGoesOff(server::run);
    }

    /** From another thread, turning autoRead off takes a task, which must not undo the later read. */
    @OnEachPath
    void readJustAfterAutoReadGoesOffOnAnotherThread(Path path) {
        connect(path, channel -> {});
        readOnceAfterAutoReadGoesOff(Runnable::run);
    }

    private void readOnceAfterAutoReadGoesOff(Consumer<Runnable> caller) {
        for (int total = 0; total < 20; total += 2) {
            caller.accept(() -> {
                server.channel.config().setAutoRead(false);
                server.channel.read();
            });
            network.settle();
            client.run(() -> client.send(1));
            server.awaitReceived(total + 1);
            client.run(() -> client.send(1));
            network.settle();
            assertThat(server.view().received()).as("bytes after one read").isEqualTo(total + 1);
            caller.accept(() -> server.channel.config().setAutoRead(true));
            server.awaitReceived(total + 2);
            network.settle();
        }
    }

    @OnEachPath
    void readFromChannelReadJustAfterAutoReadGoesOff(Path path) {
        connect(path, channel -> {});
        server.onRead = () -> {
            server.channel.config().setAutoRead(true);
            server.channel.config().setAutoRead(false);
            server.channel.read();
        };
        client.run(() -> client.send(4 * CHUNK));
        server.awaitReceived(4 * CHUNK);
    }

    @OnEachPath
    void shutdownOutputWithWritesInFlight(Path path) {
        long accepted = endWithWritesInFlight(path, End::shutdownOutput, "output shut down");
        View view = server.await("drained", now -> now.has("input drained"));
        assertThat(view.names()).containsExactly("active", "input shut down", "input drained");
        assertThat(view.received()).isBetween(accepted, accepted + PIECE - 1);

        server.run(() -> server.send(100));
        client.run(() -> client.setAutoRead(true));
        client.awaitReceived(100);
        assertThat(client.view().names()).containsExactly("active", "output shut down");
    }

    @OnEachPath
    void closeWithWritesInFlight(Path path) {
        long accepted = endWithWritesInFlight(path, End::close, "closed");
        assertThat(client.awaitClosed().names()).isEqualTo(CLEAN_LIFE);
        View view = server.await("drained", now -> now.has("input drained"));
        assertThat(view.names()).containsExactly("active", "input shut down", "input drained");
        assertThat(view.received()).isBetween(accepted, accepted + PIECE - 1);
    }

    /** Ends the client's output while its peer does not read. Returns the bytes of the writes that succeeded. */
    private long endWithWritesInFlight(Path path, Consumer<End> ending, String failure) {
        connect(
                path,
                channel -> channel.config()
                        .setAutoRead(false)
                        .setAllowHalfClosure(true)
                        .setSendBufferSize(2 * CHUNK)
                        .setReceiveBufferSize(2 * CHUNK));
        client.runWhileHolding(server, () -> {
            for (int i = 0; i < TOO_MANY; i++) {
                client.send(PIECE);
            }
            ending.accept(client);
        });
        List<String> outcomes = client.await(
                        "all promises done", view -> !view.outcomes().contains(End.PENDING))
                .outcomes();
        int accepted = outcomes.indexOf(failure);
        assertThat(accepted).as("writes that succeeded, of %s", outcomes).isPositive();
        assertThat(outcomes.subList(0, accepted)).containsOnly(OK);
        assertThat(outcomes.subList(accepted, TOO_MANY)).containsOnly(failure);
        assertThat(outcomes.get(TOO_MANY)).isEqualTo(OK);
        server.run(() -> server.setAutoRead(true));
        return (long) accepted * PIECE;
    }

    @OnEachPath
    void closeTwice(Path path) {
        connect(path, channel -> {});
        client.run(() -> {
            client.send(100);
            client.close();
            client.close();
        });
        client.awaitClosed();
        client.run(client::close);
        assertClosedCleanly(List.of(OK, OK, OK, OK), 100);
    }

    @OnEachPath
    void closeTwiceFromChannelRead(Path path) {
        connect(path, channel -> {});
        client.onRead = () -> {
            client.send(100);
            client.close();
            client.close();
        };
        server.run(() -> server.send(1));
        assertClosedCleanly(List.of(OK, OK, OK), 100);
    }

    @OnEachPath
    void closeFromChannelReadWithMoreToRead(Path path) {
        connect(path, channel -> channel.config().setAutoRead(false));
        server.run(() -> server.send(100));
        network.settle();
        client.onRead = () -> {
            client.close();
            client.close();
        };
        client.run(() -> client.read(1));
        View view = client.awaitClosed();
        assertThat(view.names()).isEqualTo(CLEAN_LIFE);
        assertThat(view.received()).isEqualTo(1);
        assertThat(view.outcomes()).containsExactly(OK, OK);
        assertThat(server.awaitClosed().names()).containsExactly("active", "reset", "inactive", "unregistered");
    }

    @OnEachPath
    void closeTwiceFromAWriteListener(Path path) {
        connect(path, channel -> {});
        client.run(() -> {
            client.write(4 * CHUNK).addListener(done -> {
                client.close();
                client.close();
                client.send(1);
            });
            client.channel.flush();
        });
        assertClosedCleanly(List.of(OK, OK, OK, "closed"), 4 * CHUNK);
    }

    private void assertClosedCleanly(List<String> clientOutcomes, long bytes) {
        assertThat(client.awaitClosed().outcomes()).isEqualTo(clientOutcomes);
        assertThat(server.awaitClosed().received()).isEqualTo(bytes);
        network.settle();
        pair.ends().forEach(end -> assertThat(end.view().names()).isEqualTo(CLEAN_LIFE));
    }

    @OnEachPath
    void eachHalfCloseEventFiresOnce(Path path) {
        connect(path, channel -> channel.config().setAllowHalfClosure(true));
        halfClose(client, server);
        halfClose(server, client);
        client.run(client::close);
        server.run(server::close);
        assertThat(client.awaitClosed().names())
                .containsExactly(
                        "active", "output shut down", "input shut down", "input drained", "inactive", "unregistered");
        assertThat(server.awaitClosed().names())
                .containsExactly(
                        "active", "input shut down", "input drained", "output shut down", "inactive", "unregistered");
    }

    private void halfClose(End writer, End reader) {
        writer.run(() -> {
            writer.send(100);
            writer.shutdownOutput();
            writer.shutdownOutput();
        });
        assertThat(reader.await("drained", view -> view.has("input drained")).received())
                .isEqualTo(100);
        for (boolean autoRead : List.of(false, true, false)) {
            reader.run(() -> {
                reader.setAutoRead(autoRead);
                reader.read(1);
            });
            network.settle();
        }
    }

    @OnEachPath
    void writeSpinCountOfOneWithTinyRingsAndWaterMarks(Path path) {
        int total = 16 * CHUNK;
        connect(
                path,
                channel ->
                        channel.config().setWriteSpinCount(1).setWriteBufferWaterMark(new WriteBufferWaterMark(1, 2)));
        AtomicInteger changes = new AtomicInteger();
        for (End end : pair.ends()) {
            Runnable pump = () -> {
                while (end.channel.isWritable() && end.written() < total) {
                    // Sizes from one byte to over two rings.
                    end.write((int) Math.min(total - end.written(), 1 + end.written() * 31 % 40_009));
                }
                end.channel.flush();
            };
            end.onWritabilityChanged = () -> {
                changes.incrementAndGet();
                if (end.channel.isWritable()) {
                    pump.run();
                }
            };
            end.channel.eventLoop().execute(pump);
        }
        pair.ends().forEach(end -> end.awaitReceived(total));
        network.settle();
        int writes = 0;
        for (End end : pair.ends()) {
            assertThat(end.view().outcomes()).containsOnly(OK);
            assertThat(end.channel.isWritable()).isTrue();
            writes += end.view().outcomes().size();
        }
        assertThat(changes).as("changes of writability").hasValue(2 * writes);
    }
}
