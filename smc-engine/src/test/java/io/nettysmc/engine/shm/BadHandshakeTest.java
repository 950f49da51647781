package io.nettysmc.engine.shm;

import static io.nettysmc.engine.shm.RealEnd.RING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.nettysmc.engine.linux.Descriptors;
import io.nettysmc.engine.linux.InetSocket;
import io.nettysmc.engine.linux.SharedFile;
import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.engine.status.Reason;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.Pipe;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever a peer gets wrong before the move, the connection carries on over plain TCP, and says why. */
class BadHandshakeTest {
    @TempDir
    static Path directory;

    static Stream<Arguments> messages() {
        return Stream.of(true, false)
                .flatMap(client -> Stream.of(
                        message(client, "too short", Reason.PROTOCOL_ERROR, bytes -> Arrays.copyOf(bytes, 31)),
                        message(client, "one byte", Reason.PROTOCOL_ERROR, bytes -> Arrays.copyOf(bytes, 1)),
                        message(client, "too long", Reason.PROTOCOL_ERROR, bytes -> Arrays.copyOf(bytes, 3000)),
                        message(client, "empty", Reason.RINGS_RELEASED, bytes -> new byte[0]),
                        message(client, "type 0", Reason.PROTOCOL_ERROR, bytes -> with(bytes, 0, 0)),
                        message(client, "type 6", Reason.PROTOCOL_ERROR, bytes -> with(bytes, 0, 6)),
                        message(client, "type 255", Reason.PROTOCOL_ERROR, bytes -> with(bytes, 0, 255)),
                        message(client, "a negative slot", Reason.PROTOCOL_ERROR, bytes -> withSlot(bytes, -1)),
                        message(client, "a slot too far", Reason.PROTOCOL_ERROR, b -> withSlot(b, Mailbox.SLOTS)),
                        message(client, "an Invitation to rings", Reason.PROTOCOL_ERROR, b -> with(b, 0, 5)),
                        message(client, "an early Confirm", Reason.PROTOCOL_ERROR, bytes -> with(bytes, 0, 3)),
                        message(client, "the other role's", Reason.PROTOCOL_ERROR, b -> with(b, 0, client ? 2 : 1)),
                        message(client, "an odd Decline", Reason.PEER_DECLINED, b -> with(with(b, 0, 4), 2, 200))));
    }

    private static Arguments message(boolean client, String name, Reason reason, UnaryOperator<byte[]> spoil) {
        return arguments(
                client, named(name, spoil.apply(client ? MockPeer.proposal(RING) : MockPeer.accept(1, RING))), reason);
    }

    private static byte[] with(byte[] bytes, int index, int value) {
        bytes[index] = (byte) value;
        return bytes;
    }

    private static byte[] withSlot(byte[] bytes, int slot) {
        return ByteBuffer.wrap(bytes).putInt(4, slot).array();
    }

    @ParameterizedTest(name = "from a client: {0}, {1}")
    @MethodSource("messages")
    void aBadFirstMessage(boolean client, byte[] message, Reason reason) throws Exception {
        try (MockPeer peer = new MockPeer(client)) {
            peer.side.send(message, peer.ringsFile());
            assertThat(peer.real.awaitRefusal()).isEqualTo(reason);
            peer.assertPlainTcp();
        }
    }

    static Stream<Arguments> inPlaceOfTheConfirm() {
        return Stream.of(
                arguments(named("a second Proposal", MockPeer.proposal(RING)), Reason.PROTOCOL_ERROR),
                arguments(named("an Accept", MockPeer.accept(1, RING)), Reason.PROTOCOL_ERROR),
                arguments(named("an Invitation", ShmMessage.invitation(1).encode()), Reason.PROTOCOL_ERROR),
                arguments(named("a fragment", new byte[] {3}), Reason.PROTOCOL_ERROR),
                arguments(
                        named("a Decline", ShmMessage.decline(Reason.LINK_LIMIT).encode()), Reason.LINK_LIMIT));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource
    void inPlaceOfTheConfirm(byte[] message, Reason reason) throws Exception {
        try (MockPeer peer = new MockPeer(true)) {
            peer.propose();
            peer.side.send(message);
            assertThat(peer.real.awaitRefusal()).isEqualTo(reason);
            peer.assertPlainTcp();
        }
    }

    @ParameterizedTest(name = "from a client: {0}")
    @ValueSource(booleans = {true, false})
    void silence(boolean client) throws Exception {
        try (MockPeer peer = new MockPeer(client)) {
            if (client) {
                peer.propose();
            }
            peer.real.advance(RealEnd.HANDSHAKE_NANOS);
            assertThat(peer.real.awaitRefusal()).isEqualTo(Reason.HANDSHAKE_TIMEOUT);
            peer.assertPlainTcp();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {Integer.MIN_VALUE, -RING, 0, RING / 2, RING + 1, 8 * RING, Integer.MAX_VALUE})
    void anImpossibleRingSize(int size) throws Exception {
        try (MockPeer peer = new MockPeer(false)) {
            peer.invite();
            peer.side.send(MockPeer.accept(peer.linkId, size), peer.ringsFile());
            assertThat(peer.real.awaitRefusal()).isEqualTo(Reason.MEMORY_BUDGET);
            peer.assertPlainTcp();
        }
    }

    @Test
    void aWishBeyondTheBudgetGetsTheDefault() throws Exception {
        try (MockPeer peer = new MockPeer(true)) {
            peer.enterLink(peer.awaitInvitation());
            peer.side.send(MockPeer.proposal(Integer.MAX_VALUE));
            ShmMessage accept = peer.receive(ShmMessage.Type.ACCEPT);
            assertThat(List.of(accept.clientRmb(), accept.serverRmb())).containsOnly(RING);
        }
    }

    /** The files that a server passes, each in a message of its own. */
    private enum Place {
        LINK(Mailbox.FILE_SIZE),
        RINGS(MockPeer.LAYOUT.size());

        final int size;

        Place(int size) {
            this.size = size;
        }

        void assertRefused(MockPeer peer, int... fds) throws Exception {
            if (this == LINK) {
                peer.listenForLink();
                peer.side.send(ShmMessage.invitation(peer.linkId).encode(), fds);
            } else {
                peer.invite();
                peer.side.send(MockPeer.accept(peer.linkId, RING), fds);
            }
            assertThat(peer.real.awaitRefusal()).isEqualTo(Reason.PROTOCOL_ERROR);
            peer.assertPlainTcp();
        }
    }

    /** Makes a descriptor to go in place of a file of {@code size}. */
    private interface Fake {
        int open(MockPeer peer, int size) throws IOException;
    }

    static Stream<Arguments> descriptors() {
        return Stream.of(Place.values())
                .flatMap(place -> Stream.of(
                        fake(place, "unsealed", (peer, size) -> Descriptors.memoryFile(size, 0)),
                        fake(place, "free to shrink", (p, size) -> Descriptors.memoryFile(size, Descriptors.SEAL_GROW)),
                        fake(place, "too small", (peer, size) -> SharedFile.create(size - 1)),
                        fake(place, "empty", (peer, size) -> SharedFile.create(0)),
                        fake(place, "too large", (peer, size) -> SharedFile.create(2 * size)),
                        fake(place, "an ordinary file", (peer, size) -> ordinaryFile(size)),
                        fake(place, "a pipe", (peer, size) -> pipe(peer)),
                        fake(
                                place,
                                "a TCP socket",
                                (peer, size) -> InetSocket.openTcp(false).fd()),
                        fake(
                                place,
                                "a message socket",
                                (peer, size) -> UnixSocket.open().fd())));
    }

    private static Arguments fake(Place place, String name, Fake fake) {
        return arguments(place, named(name, fake));
    }

    private static int ordinaryFile(int size) throws IOException {
        Path file = Files.createTempFile(directory, "rings", null);
        Files.write(file, new byte[size]);
        return Descriptors.takeFrom(FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE));
    }

    private static int pipe(MockPeer peer) throws IOException {
        Pipe pipe = Pipe.open();
        peer.own(Descriptors.takeFrom(pipe.sink()));
        return Descriptors.takeFrom(pipe.source());
    }

    @ParameterizedTest(name = "the file for {0} is {1}")
    @MethodSource("descriptors")
    void aBadDescriptor(Place place, Fake fake) throws Exception {
        try (MockPeer peer = new MockPeer(false)) {
            place.assertRefused(peer, peer.own(fake.open(peer, place.size)));
        }
    }

    @ParameterizedTest
    @EnumSource
    void aFileThatCannotBeWritten(Place place) throws Exception {
        try (MockPeer peer = new MockPeer(false)) {
            place.assertRefused(peer, peer.own(Descriptors.memoryFile(place.size, Descriptors.SEAL_SHRINK_AND_WRITE)));
        }
    }

    @ParameterizedTest(name = "{1} for {0}")
    @CsvSource({"LINK, 0", "LINK, 2", "LINK, 4", "RINGS, 0", "RINGS, 2", "RINGS, 4"})
    void theWrongNumberOfDescriptors(Place place, int count) throws Exception {
        try (MockPeer peer = new MockPeer(false)) {
            int[] fds = new int[count];
            Arrays.fill(fds, peer.own(SharedFile.create(place.size)));
            place.assertRefused(peer, fds);
        }
    }
}
