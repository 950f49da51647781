package io.nettysmc.testsuite.rdma;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.channel.DataPath;
import io.nettysmc.engine.wire.Cdc;
import io.nettysmc.engine.wire.Clc;
import io.nettysmc.engine.wire.RingElement;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.MockTokens;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Sequence;
import io.nettysmc.testsuite.support.Waiting;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.util.Arrays;
import java.util.function.Consumer;

/** The other end of one of a node's connections, played by hand. */
final class MockEnd implements AutoCloseable {
    /** Too long for a payload, so that it is written to the ring. */
    static final int MESSAGE = 200;

    private static final int EXTENDED = 1;
    private static final int HEADER = 16;
    private static final byte DATA = 1;
    private static final byte REPLAY = 2;
    private static final byte CLC = (byte) 0xE2;

    final End real;
    final MockLink link;
    final boolean client;

    final MockSideChannel side;
    private final Socket tcp;
    private final DataInputStream input;
    private final Sequence outgoing;
    private final Sequence incoming;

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
            tcp = MockTokens.connectMarked(address).socket();
            real = node.accept();
        } else {
            try (ServerSocketChannel listener = MockTokens.listen(node.fabric().address())) {
                real = node.connect((InetSocketAddress) listener.getLocalAddress());
                tcp = listener.accept().socket();
            }
        }
        side = new MockSideChannel(
                tcp, new MockTokens(client, client ? 0 : MockTokens.synTimestampOf(tcp.getChannel())));
        tcp.setSoTimeout((int) Waiting.DEADLINE.toMillis());
        tcp.setTcpNoDelay(true);
        input = new DataInputStream(tcp.getInputStream());
        outgoing = new Sequence(tcp.getLocalPort(), tcp.getPort());
        incoming = new Sequence(tcp.getPort(), tcp.getLocalPort());
        ring = link.newRing(MockLink.RING);
    }

    /** Turns both directions to records. A server then takes the Proposal. */
    MockEnd exchangeTokens() throws IOException {
        if (client) {
            takeToken();
        }
        side.talkUntil(side.tokens::isPlaceAcknowledged);
        sendByTcp(side.tokens.token());
        if (!client) {
            takeToken();
        }
        side.talkUntil(side.tokens::isAccepted);
        assertThat(side.tokens.isAnswerRight()).isTrue();
        if (!client) {
            receive(Clc.Proposal.class);
        }
        return this;
    }

    private void takeToken() throws IOException {
        side.talkUntil(() -> input.available() > 0);
        side.tokens.take(input.readNBytes(MockTokens.TOKEN));
    }

    void claimRing(int size) {
        ring = link.newRing(size);
    }

    byte[] proposal() {
        return new Clc.Proposal(link.peerId, link.end().gid(), link.end().mac(), EXTENDED).encode();
    }

    byte[] accept(boolean firstContact) {
        return new Clc.Accept(link.peerId, link.end(), ring, firstContact, EXTENDED).encode();
    }

    byte[] confirm(boolean firstContact) {
        return new Clc.Confirm(link.peerId, link.end(), ring, firstContact, EXTENDED).encode();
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
        sendCdc(0, change);
    }

    /** The same, with a payload of so many zeros. */
    void sendCdc(int payload, Consumer<Cdc> change) throws IOException {
        byte[] message = new byte[Cdc.LENGTH + payload];
        change.accept(new Cdc()
                .wrap(ByteBuffer.wrap(message), 0)
                .start(peer.ring().token(), ++sequence, 0)
                .producer(produced));
        link.send(message);
    }

    RingElement peerRing() {
        return peer.ring();
    }

    /** Writes the stream's next bytes at {@code offset} in the peer's ring, and announces {@code cursor}. */
    void write(int length, int offset, long cursor) throws IOException {
        link.write(outgoing.next(length), peer.ring(), offset);
        sendCdc(cdc -> cdc.producer(cursor));
    }

    /** A message each way by the rings. */
    void assertUsesRings() throws IOException {
        write(MESSAGE, produced, produced + MESSAGE);
        produced += MESSAGE;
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
        int length = type == CLC ? header.getShort(5) : HEADER + (type <= REPLAY ? header.getInt(4) : 0);
        byte[] record = Arrays.copyOf(header.array(), length);
        input.readFully(record, HEADER, length - HEADER);
        return ByteBuffer.wrap(record);
    }

    @Override
    public void close() throws IOException {
        side.close();
        tcp.setSoLinger(true, 0);
        tcp.close();
        real.awaitEvent(End.Event.INACTIVE);
    }
}
