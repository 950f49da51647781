package io.nettysmc.engine.shm;

import static io.nettysmc.engine.shm.RealEnd.RING;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.security.auth.module.UnixSystem;
import io.nettysmc.engine.linux.Descriptors;
import io.nettysmc.engine.linux.EpollWitness;
import io.nettysmc.engine.linux.InetSocket;
import io.nettysmc.engine.linux.Linux;
import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.linux.PrivateFields;
import io.nettysmc.engine.linux.Rollback;
import io.nettysmc.engine.linux.SharedFile;
import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.engine.rendezvous.Endpoints;
import io.nettysmc.engine.rendezvous.MockPossession;
import io.nettysmc.engine.rendezvous.NamespaceChannel;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.StreamPath;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The other end of a {@link RealEnd}'s connection, played by hand. Closing it closes both, and checks that every
 * descriptor, mapping and byte of budget has come back.
 */
final class MockPeer implements AutoCloseable {
    static final SegmentLayout LAYOUT = new SegmentLayout(RING, RING);
    static final UnixSocket.Credentials THIS_PROCESS =
            new UnixSocket.Credentials((int) ProcessHandle.current().pid(), (int) new UnixSystem().getUid());

    /** The link that this end offers as a server. */
    final long linkId = ThreadLocalRandom.current().nextLong();

    final RealEnd real;
    final java.net.Socket tcp;
    final int tcpFd;
    final UnixSocket side;

    // These are set during the handshake.
    int realWitness;
    Memory segment;
    Memory linkFile;
    UnixSocket doorbell;

    private final boolean client;
    private final String meetingName;
    private final long heldBefore;
    private final Rollback cleanUp = new Rollback();
    private final Rollback witnesses = new Rollback();
    private final List<Integer> receivedFds = new ArrayList<>();
    private Mailbox outbox;
    private int realSlot;

    /** Connects by TCP, meets the real end on the side channel, and proves itself. */
    MockPeer(boolean client) throws Exception {
        this(client, true);
    }

    /** Only connects to the side channel. */
    static MockPeer unproven(boolean client) throws Exception {
        return new MockPeer(client, false);
    }

    private MockPeer(boolean client, boolean proves) throws Exception {
        this.client = client;
        Linux.probe();
        // With its first socket the JDK opens others that it keeps, and those must not count as leaks.
        ServerSocketChannel.open().close();
        heldBefore = Descriptors.held();
        InetSocket socket = InetSocket.openTcp(false);
        try (ServerSocketChannel listener = ServerSocketChannel.open()) {
            listener.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            socket.connect((InetSocketAddress) listener.getLocalAddress());
            tcp = listener.accept().socket();
        }
        tcpFd = PrivateFields.descriptorOf(tcp.getChannel());
        tcp.setSoTimeout(30_000);
        tcp.setTcpNoDelay(true);
        InetSocketAddress own = (InetSocketAddress) tcp.getLocalSocketAddress();
        InetSocketAddress other = (InetSocketAddress) tcp.getRemoteSocketAddress();
        real = new RealEnd(socket, new Endpoints(other, own, !client));
        side = cleanUp.hold(UnixSocket.open(), UnixSocket::close);
        meetingName = client ? NamespaceChannel.name(own, other) : NamespaceChannel.name(other, own);
        assertThat(side.connect(meetingName)).isEqualTo(UnixSocket.Answer.CONNECTED);
        if (proves) {
            prove();
        }
    }

    /** Whether the real end waits at the meeting place. */
    boolean isAwaited() throws IOException {
        UnixSocket visitor = UnixSocket.open();
        try {
            return visitor.connect(meetingName) == UnixSocket.Answer.CONNECTED;
        } finally {
            visitor.close();
        }
    }

    private void prove() throws Exception {
        side.send(MockPossession.message(client, true), witness(tcpFd, MockPossession.name(side)));
        while (!MockPossession.isDone(nextOfMeeting())) {
            assertThat(realWitness).isPositive();
        }
        witnesses.close(); // They hold the TCP socket open.
        Descriptors.awaitDisposal();
        if (!client) {
            realSlot = receive(ShmMessage.Type.PROPOSAL).slot();
        }
    }

    /** The descriptor of a witness, which is revoked once the real end has accepted it, or at the end. */
    int witness(int socket, long data) throws IOException {
        return witnesses
                .hold(new EpollWitness(socket, data, ringsFile(), () -> () -> {}), witness -> witness.revoke(true))
                .fd();
    }

    /** The real end's next message of the meeting, or null once it has left. */
    byte[] nextOfMeeting() throws Exception {
        byte[] message = new byte[MockPossession.MESSAGE_SIZE];
        List<Integer> fds = new ArrayList<>();
        real.runUntil(() -> side.receive(message, fds) != 0);
        fds.forEach(fd -> realWitness = own(fd));
        return message[0] == 0 ? null : message;
    }

    static byte[] proposal(int ringSize) {
        return new ShmMessage(
                        ShmMessage.Type.PROPOSAL,
                        false,
                        Reason.PEER_DECLINED,
                        7,
                        1,
                        2,
                        ringSize,
                        ringSize,
                        ringSize,
                        ringSize)
                .encode();
    }

    static byte[] accept(long linkId, int ringSize) {
        return new ShmMessage(
                        ShmMessage.Type.ACCEPT,
                        false,
                        Reason.PEER_DECLINED,
                        7,
                        linkId,
                        linkId,
                        ringSize,
                        ringSize,
                        0,
                        0)
                .encode();
    }

    ShmMessage receive(ShmMessage.Type type) throws Exception {
        byte[] bytes = new byte[ShmMessage.SIZE];
        real.runUntil(() -> side.receive(bytes, receivedFds) != 0);
        ShmMessage message = ShmMessage.decode(bytes, bytes.length);
        assertThat(message.type()).isEqualTo(type);
        return message;
    }

    /** Has {@code fd} closed at the end. */
    int own(int fd) {
        return cleanUp.hold(fd, Linux::close);
    }

    int ringsFile() throws IOException {
        return own(SharedFile.create(LAYOUT.size()));
    }

    UnixSocket listenForLink() throws IOException {
        UnixSocket listener = cleanUp.hold(UnixSocket.openStream(), UnixSocket::close);
        assertThat(listener.listen(Doorbell.name(linkId))).isTrue();
        return listener;
    }

    UnixSocket connectToLink(long id) throws IOException {
        UnixSocket socket = cleanUp.hold(UnixSocket.openStream(), UnixSocket::close);
        assertThat(socket.connect(Doorbell.name(id))).isEqualTo(UnixSocket.Answer.CONNECTED);
        return socket;
    }

    /** As {@link #connectToLink}, with the password of the link to which this client has been invited. */
    UnixSocket enterLink(long id) throws IOException {
        UnixSocket socket = connectToLink(id);
        socket.send(ByteBuffer.allocate(Long.BYTES)
                .putLong(new Mailbox(linkFile, true).secret())
                .array());
        return socket;
    }

    /** The server's first contact, up to the client's second Proposal. */
    void invite() throws Exception {
        UnixSocket listener = listenForLink();
        int fd = own(SharedFile.create(Mailbox.FILE_SIZE));
        mapLink(fd);
        side.send(ShmMessage.invitation(linkId).encode(), fd);
        receive(ShmMessage.Type.PROPOSAL);
        doorbell = cleanUp.hold(listener.accept(), UnixSocket::close);
    }

    /** The client's first contact, up to the Invitation. Returns the link's id. */
    long awaitInvitation() throws Exception {
        side.send(proposal(RING));
        long id = receive(ShmMessage.Type.INVITATION).id();
        mapLink(receivedFds.get(0));
        return id;
    }

    /** The client's handshake, up to the moment at which the server has attached the rings. */
    void propose() throws Exception {
        join(awaitInvitation());
    }

    void join(long id) throws Exception {
        doorbell = enterLink(id);
        side.send(proposal(RING));
        realSlot = receive(ShmMessage.Type.ACCEPT).slot();
        assertThat(receivedFds).as("the link's file and the rings").hasSize(2);
        mapRings(receivedFds.get(1));
    }

    /** The whole handshake, done right. */
    MockPeer upgrade() throws Exception {
        if (client) {
            propose();
        } else {
            invite();
        }
        return finish();
    }

    /** The rest of the handshake, after {@link #propose} or {@link #invite}. */
    MockPeer finish() throws Exception {
        if (client) {
            side.send(ShmMessage.confirm().encode());
        } else {
            int fd = ringsFile();
            mapRings(fd);
            side.send(accept(linkId, RING), fd);
            receive(ShmMessage.Type.CONFIRM);
        }
        real.runUntil(() -> real.path() == StreamPath.SHARED_MEMORY);
        real.runUntilAsleep();
        return this;
    }

    private void mapRings(int fd) throws IOException {
        segment = cleanUp.hold(SharedFile.map(fd, LAYOUT.size()), Memory::unmap);
    }

    private void mapLink(int fd) throws IOException {
        linkFile = cleanUp.hold(SharedFile.map(fd, Mailbox.FILE_SIZE), Memory::unmap);
        outbox = new Mailbox(linkFile, !client);
    }

    /** Stores a word of this end's block, and tells the real end. */
    void publish(int field, long value) {
        segment.putLongRelease(SegmentLayout.block(client) + field, value);
        outbox.post(realSlot);
        doorbell.sendByte();
    }

    /** Sends the ring's first bytes. */
    void sendByRing(String text) {
        LAYOUT.rmb(segment, !client).buffer().put(0, text.getBytes(StandardCharsets.ISO_8859_1));
        publish(SegmentLayout.PRODUCER, text.length());
    }

    void sendByTcp(String text) throws IOException {
        tcp.getOutputStream().write(text.getBytes(StandardCharsets.ISO_8859_1));
    }

    /** The stream works both ways, and holds nothing but what was written. */
    void assertPlainTcp() throws Exception {
        sendByTcp("ping");
        real.runUntil(() -> real.received.length() >= 4 || real.ended);
        assertThat(real.received).hasToString("ping");
        real.write("pong");
        real.connection.writer().shutdownOutput();
        assertThat(tcp.getInputStream().readAllBytes()).asString().isEqualTo("pong");
        assertThat(real.path()).isEqualTo(StreamPath.TCP);
        assertThat(real.connection.ringPath().hasRings()).isFalse();
        real.runUntilAsleep();
    }

    @Override
    public void close() throws Exception {
        tcp.close();
        witnesses.close();
        real.close();
        receivedFds.forEach(Linux::close);
        cleanUp.close();
        Descriptors.awaitDisposal();
        assertThat(Descriptors.held()).as("descriptors and mappings").isLessThanOrEqualTo(heldBefore);
    }
}
