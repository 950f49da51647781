package io.nettysmc.engine.rendezvous;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nettysmc.engine.linux.Bytes;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.Loops;
import io.nettysmc.engine.settings.SocketSettings;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.stream.Connection;
import io.nettysmc.engine.stream.StreamContext;
import io.nettysmc.engine.stream.Streams;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** Two real connections pass their tokens while data flows, and datagrams are lost, repeated and reordered. */
class TokenProofTest {
    private static final class Side {
        final PipeSocket socket = new PipeSocket();
        final Loop loop = Loops.strict(socket, () -> 0);
        final StreamContext context = new StreamContext(loop, ByteBuffer.allocateDirect(StreamContext.SCRATCH_SIZE));
        final Connection connection = new Connection(socket, new SocketSettings(), Loops.NOBODY, () -> {});
        final List<byte[]> datagrams = new ArrayList<>();
        final Bytes bytes = new Bytes(64);
        final TokenProof proof;
        int written;
        int read;

        Side(boolean client, UUID binding) throws IOException {
            connection.enter(context);
            connection.open(Streams.NO_OBSERVER);
            InetSocketAddress any = new InetSocketAddress(InetAddress.getLoopbackAddress(), 1);
            proof = new TokenProof(
                    new Endpoints(any, any, client), new TokenExchange(connection), binding, syn -> true);
        }

        /** All of it is taken at once: the exchange never holds data up. */
        void write(int length) throws IOException {
            for (int i = 0; i < length; i++) {
                bytes.buffer.put(i, (byte) written++);
            }
            for (int done = 0; done < length; ) {
                long count = connection.writer().write(bytes.address + done, length - done);
                assertThat(count).isPositive();
                done += (int) count;
            }
        }

        void read(int limit) throws IOException {
            for (byte value : bytes.first(connection.reader().read(bytes.address, limit))) {
                if (value != (byte) read++) {
                    throw new AssertionError("A wrong byte before offset " + read);
                }
            }
        }

        void tell(Side peer, boolean timePassed) {
            proof.step(timePassed);
            ByteBuffer encoded = ByteBuffer.allocate(TokenState.SIZE);
            proof.state().encode(encoded);
            peer.datagrams.add(encoded.array());
        }

        void hear(Side peer, Random random, int lossPercent) throws IOException {
            if (!datagrams.isEmpty()) {
                int index = random.nextInt(datagrams.size());
                byte[] datagram = random.nextInt(4) == 0 ? datagrams.get(index) : datagrams.remove(index);
                if (random.nextInt(100) >= lossPercent) {
                    TokenState before = proof.state();
                    proof.onMessage(TokenState.decode(ByteBuffer.wrap(datagram)), List.of(), () -> {});
                    if (!proof.state().equals(before)) {
                        tell(peer, false);
                    }
                }
            }
        }
    }

    @Test
    void noTokenLeaksAndNoDataIsEaten() throws IOException {
        for (int seed = 0; seed < 300; seed++) {
            try {
                play(new Random(seed), TokenState.ZERO);
            } catch (AssertionError | IOException e) {
                throw new AssertionError("Seed " + seed, e);
            }
        }
    }

    private static void play(Random random, UUID serversBinding) throws IOException {
        Side[] sides = {new Side(true, TokenState.ZERO), new Side(false, serversBinding)};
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
                default -> {
                    if (random.nextInt(4) == 0) {
                        side.tell(peer, true);
                    }
                }
            }
            side.loop.work().runJobs();
            if (sides[0].connection.tcpPath().output().carriesControl()) {
                assertThat(sides[0].connection.tcpPath().input().isFramed())
                        .as("the client has taken the server's token before it writes its own")
                        .isTrue();
            }
        }
    }

    private static boolean isSettled(Side[] sides) {
        return sides[0].proof.progress() == Proof.Progress.COMPLETE
                && sides[1].proof.progress() == Proof.Progress.COMPLETE
                && sides[0].read == sides[1].written
                && sides[1].read == sides[0].written;
    }

    @Test
    void endsThatAreOnDifferentSideChannelsDoNotAcceptEachOther() {
        assertThatThrownBy(() -> play(new Random(1), new UUID(0, 1)))
                .isInstanceOfSatisfying(
                        Refusal.class, e -> assertThat(e.reason()).isEqualTo(Reason.PEER_UNPROVEN));
    }
}
