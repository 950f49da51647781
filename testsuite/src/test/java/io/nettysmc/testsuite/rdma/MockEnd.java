package io.nettysmc.testsuite.rdma;

import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.channel.DataPath;
import io.nettysmc.engine.wire.Cdc;
import io.nettysmc.engine.wire.Clc;
import io.nettysmc.engine.wire.RingElement;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Sequence;
import io.nettysmc.testsuite.support.Waiting;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.PortUnreachableException;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.function.Consumer;

/** The other end of one of a node's connections, played by hand from docs/protocol.md. */
final class MockEnd implements AutoCloseable {
    static final int MESSAGE = 100;

    private static final String EID = "NETTY-SMC";
    private static final int EXTENDED = 1;
    private static final int HEADER = 16;
    private static final byte DATA = 1;
    private static final byte REPLAY = 2;
    private static final byte CLC = (byte) 0xE2;

    private static final int MAGIC = 0x4E53_4D43;
    private static final int GREETING = 56;
    private static final int NONCE = 16;

    final End real;
    final MockLink link;
    final boolean client;

    private final DatagramChannel udp = DatagramChannel.open();
    private final Socket tcp;
    private final DataInputStream input;
    private final Sequence outgoing;
    private final Sequence incoming;
    private final byte[] nonce = Arrays.copyOf(new byte[] {1}, NONCE);

    private RingElement ring;
    private Clc.Terms peer;
    private int sequence;
    private int produced;

    /** Connects by TCP. The node must be eager, and if the mock is the client, listening. */
    MockEnd(Node node, MockLink link, boolean client) throws IOException {
        this.link = link;
        this.client = client;
        if (client) {
            InetSocketAddress address = (InetSocketAddress) node.listener().localAddress();
            tcp = new Socket(address.getAddress(), address.getPort());
            real = node.accept();
        } else {
            try (ServerSocket listener = new ServerSocket(0, 1, node.fabric().address())) {
                real = node.connect((InetSocketAddress) listener.getLocalSocketAddress());
                tcp = listener.accept();
            }
        }
        udp.bind(tcp.getLocalSocketAddress())
                .connect(tcp.getRemoteSocketAddress())
                .configureBlocking(false);
        tcp.setSoTimeout((int) Waiting.DEADLINE.toMillis());
        tcp.setTcpNoDelay(true);
        input = new DataInputStream(tcp.getInputStream());
        outgoing = new Sequence(tcp.getLocalPort(), tcp.getPort());
        incoming = new Sequence(tcp.getPort(), tcp.getLocalPort());
        ring = link.newRing(MockLink.RING);
    }

    /** Answers {@code heard}, which takes the next greeting if one has come. The token's place is offset 0. */
    void greet(int version, ByteBuffer heard) throws IOException {
        ByteBuffer greeting = ByteBuffer.allocate(GREETING).putInt(MAGIC).put((byte) version);
        greeting.put((byte) 1).putShort((short) 0).put(nonce).put(heard.array(), 8, NONCE);
        greeting.putInt(1).putInt(heard.getInt(40)).putLong(0);
        try {
            udp.write(greeting.flip());
            while (udp.read(heard.clear()) > 0) {
                assertThat(heard.getInt(0)).isEqualTo(MAGIC);
            }
        } catch (PortUnreachableException ignored) {
            // The other end is not there yet, or no longer.
        }
    }

    static ByteBuffer nothingHeard() {
        return ByteBuffer.allocate(GREETING);
    }

    /** Turns both directions to records. A server then takes the Proposal. */
    MockEnd exchangeTokens() throws IOException, GeneralSecurityException {
        ByteBuffer heard = nothingHeard();
        eventually(() -> {
            greet(1, heard);
            assertThat(heard.getInt(44) == 1 && input.available() > 0)
                    .as("our place is acknowledged, and its token has come")
                    .isTrue();
        });
        byte[] peerNonce = Arrays.copyOfRange(heard.array(), 8, 8 + NONCE);
        assertThat(input.readNBytes(HEADER)).isEqualTo(token(!client, peerNonce));
        sendByTcp(token(client, peerNonce));
        if (!client) {
            receive(Clc.Proposal.class);
        }
        return this;
    }

    private byte[] token(boolean fromClient, byte[] peerNonce) throws GeneralSecurityException {
        MessageDigest digest = MessageDigest.getInstance("SHA-256");
        digest.update((byte) (fromClient ? 1 : 0));
        digest.update(client ? nonce : peerNonce);
        return Arrays.copyOf(digest.digest(client ? peerNonce : nonce), HEADER);
    }

    void claimRing(int size) {
        ring = link.newRing(size);
    }

    byte[] proposal() {
        return encode(Clc.Proposal.of(link.peerId, link.end().gid(), link.end().mac(), EID, EXTENDED));
    }

    byte[] accept(boolean firstContact) {
        return encode(Clc.Accept.of(link.peerId, link.end(), ring, EID, firstContact, EXTENDED));
    }

    byte[] confirm(boolean firstContact) {
        Clc.Accept answered = Clc.Accept.of(0, link.end(), ring, EID, firstContact, EXTENDED);
        return encode(Clc.Confirm.of(answered, link.peerId, link.end(), ring, EXTENDED));
    }

    static byte[] encode(Clc message) {
        ByteBuffer bytes = ByteBuffer.allocate(message.length());
        message.encode(bytes);
        return bytes.array();
    }

    /** The client's handshake, up to the server's Accept. */
    void propose() throws IOException {
        sendByTcp(proposal());
        peer = receive(Clc.Accept.class);
    }

    /** The CLC exchange, done right. On first contact the link is then connected, and not yet confirmed. */
    void negotiate(boolean firstContact) throws IOException {
        if (client) {
            propose();
        } else {
            sendByTcp(accept(firstContact));
            peer = receive(Clc.Confirm.class);
        }
        assertThat(peer.isFirstContact()).isEqualTo(firstContact);
        if (firstContact) {
            link.connect(peer.link());
        }
        if (client) {
            sendByTcp(confirm(firstContact));
        }
    }

    /** The rest of the handshake, done right. */
    MockEnd upgrade(boolean firstContact) throws IOException {
        negotiate(firstContact);
        if (firstContact) {
            link.confirm(client);
        }
        if (!client) {
            sendCdc(cdc -> {});
        }
        link.await(Cdc.class, cdc -> cdc.token() == ring.token());
        real.awaitPath(DataPath.RDMA);
        return this;
    }

    /** Sends the next CDC, with whatever {@code change} does to it. */
    void sendCdc(Consumer<Cdc> change) throws IOException {
        byte[] message = new byte[Cdc.LENGTH];
        change.accept(new Cdc()
                .wrap(ByteBuffer.wrap(message), 0)
                .reset()
                .token(peer.ring().token())
                .sequence(++sequence)
                .producer(produced));
        link.send(message);
    }

    RingElement peerRing() {
        return peer.ring();
    }

    /** A message each way by the rings. */
    void assertUsesRings() throws IOException {
        link.write(outgoing.next(MESSAGE), peer.ring(), produced);
        produced += MESSAGE;
        sendCdc(cdc -> {});
        real.awaitReceived(produced);
        real.send(MESSAGE);
        link.await(Cdc.class, cdc -> cdc.token() == ring.token() && cdc.producer() == real.sent());
        incoming.verify(link.ringBytes((int) incoming.position(), MESSAGE));
        assertThat(real.events()).isEmpty();
    }

    /** A message each way by TCP, in records or plain. */
    void assertUsesTcp(boolean records) throws IOException {
        if (records) {
            sendByTcp(ByteBuffer.allocate(HEADER)
                    .put(0, DATA)
                    .putInt(4, MESSAGE)
                    .putLong(8, outgoing.position())
                    .array());
        }
        sendByTcp(outgoing.next(MESSAGE));
        real.awaitReceived(outgoing.position());
        real.send(MESSAGE);
        incoming.verify(records ? nextData() : ByteBuffer.wrap(input.readNBytes(MESSAGE)));
        assertThat(incoming.position()).isEqualTo(real.sent());
        assertThat(real.smc().dataPath()).isEqualTo(DataPath.TCP);
        assertThat(real.events()).isEmpty();
    }

    void sendByTcp(byte[] bytes) throws IOException {
        tcp.getOutputStream().write(bytes);
    }

    <T extends Clc> T receive(Class<T> type) throws IOException {
        ByteBuffer record;
        do {
            record = nextRecord();
        } while (record.get(0) != CLC);
        Clc message = Clc.decode(record);
        assertThat(message).isInstanceOf(type);
        return type.cast(message);
    }

    private ByteBuffer nextData() throws IOException {
        ByteBuffer record;
        do {
            record = nextRecord();
        } while (record.get(0) != DATA);
        return record.position(HEADER);
    }

    private ByteBuffer nextRecord() throws IOException {
        ByteBuffer header = ByteBuffer.allocate(HEADER);
        input.readFully(header.array());
        byte type = header.get(0);
        int length = type == CLC ? Clc.lengthOf(header) : HEADER + (type <= REPLAY ? header.getInt(4) : 0);
        byte[] record = Arrays.copyOf(header.array(), length);
        input.readFully(record, HEADER, length - HEADER);
        return ByteBuffer.wrap(record);
    }

    @Override
    public void close() throws IOException {
        udp.close();
        tcp.setSoLinger(true, 0);
        tcp.close();
        real.awaitEvent(End.Event.INACTIVE);
    }
}
