package io.nettysmc.engine.rdma;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.nettysmc.engine.connection.Connection;
import io.nettysmc.engine.connection.SocketSettings;
import io.nettysmc.engine.connection.Workspace;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.Loops;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Two real connections pass their tokens while data flows, and datagrams are lost, repeated and reordered. */
class TokenExchangeTest {
    private static final class Side implements Connection.Observer {
        final PipeSocket socket = new PipeSocket();
        final Loop loop = Loops.strict(socket, () -> 0);
        final Workspace workspace = new Workspace(loop);
        final Connection connection = new Connection(socket, new SocketSettings(), () -> {});
        final List<byte[]> datagrams = new ArrayList<>();
        final TokenExchange exchange;
        int written;
        int read;

        Side(boolean client) throws IOException {
            connection.enter(workspace);
            connection.open(this);
            exchange = new TokenExchange(connection, client, token -> new TokenBoundary(token, () -> 0, nanos -> {}));
        }

        /** All of it is taken at once: the exchange never holds data up. */
        void write(int length) throws IOException {
            ByteBuf bytes = Unpooled.wrappedBuffer(new byte[length]).clear();
            while (bytes.isWritable()) {
                bytes.writeByte(written++);
            }
            while (bytes.isReadable()) {
                assertThat(connection.writeCapacity(length)).isPositive();
                workspace.gather().add(bytes);
                long count = connection.write(workspace.gather());
                workspace.gather().clear();
                assertThat(count).isPositive();
                bytes.skipBytes((int) count);
            }
        }

        void read(int limit) throws IOException {
            ByteBuf bytes = Unpooled.wrappedBuffer(new byte[limit]).clear();
            connection.read(bytes);
            while (bytes.isReadable()) {
                if (bytes.readByte() != (byte) read++) {
                    throw new AssertionError("A wrong byte before offset " + read);
                }
            }
        }

        void tell(Side peer, Greeting greeting) {
            if (greeting != null) {
                ByteBuffer datagram = ByteBuffer.allocate(Greeting.SIZE);
                greeting.encode(datagram);
                peer.datagrams.add(datagram.array());
            }
        }

        void hear(Side peer, Random random, int lossPercent) throws IOException {
            if (!datagrams.isEmpty()) {
                int index = random.nextInt(datagrams.size());
                byte[] datagram = random.nextInt(4) == 0 ? datagrams.get(index) : datagrams.remove(index);
                if (random.nextInt(100) >= lossPercent) {
                    tell(peer, exchange.onGreeting(Greeting.decode(ByteBuffer.wrap(datagram))));
                }
            }
        }

        @Override
        public void onTcpTraffic(long bytes) {}

        @Override
        public void onClc(ByteBuffer message) {
            throw new AssertionError("Data was taken for a CLC message");
        }

        @Override
        public void onWoken() {}

        @Override
        public void onDetached(Refusal why) {}
    }

    @Test
    void noTokenLeaksAndNoDataIsEaten() throws IOException {
        for (int seed = 0; seed < 300; seed++) {
            try {
                play(new Random(seed));
            } catch (AssertionError | IOException e) {
                throw new AssertionError("Seed " + seed, e);
            }
        }
    }

    private static void play(Random random) throws IOException {
        Side[] sides = {new Side(true), new Side(false)};
        int loss = random.nextInt(70);
        int busySteps = random.nextInt(2000);
        for (int step = 0; step < busySteps || !isSettled(sides); step++) {
            assertThat(step).as("steps").isLessThan(100_000);
            int index = random.nextInt(2);
            Side side = sides[index];
            Side peer = sides[1 - index];
            switch (random.nextInt(8)) {
                case 0 -> side.write(step < busySteps ? 1 + random.nextInt(40) : 0);
                case 1, 2 -> side.socket.arrive(peer.socket, 1 + random.nextInt(40));
                case 3, 4 -> side.read(1 + random.nextInt(60));
                case 5, 6 -> side.hear(peer, random, loss);
                default -> side.tell(peer, random.nextInt(4) == 0 ? side.exchange.onTick() : null);
            }
            side.loop.runJobs();
        }
    }

    private static boolean isSettled(Side[] sides) {
        return sides[0].exchange.isDone()
                && sides[1].exchange.isDone()
                && sides[0].read == sides[1].written
                && sides[1].read == sides[0].written;
    }

    @Test
    void aDatagramOfAnotherVersionIsRefusedAndAStrangeOneIgnored() throws IOException {
        ByteBuffer datagram = ByteBuffer.allocate(Greeting.SIZE);
        new Side(true).exchange.greeting(true).encode(datagram);
        for (int length = 0; length < Greeting.SIZE; length++) {
            assertThat(Greeting.decode(datagram.slice(0, length))).isNull();
        }
        assertThatThrownBy(() -> Greeting.decode(datagram.put(4, (byte) 2).clear()))
                .isInstanceOfSatisfying(
                        Refusal.class, e -> assertThat(e.reason()).isEqualTo(Reason.VERSION_MISMATCH));
    }
}
