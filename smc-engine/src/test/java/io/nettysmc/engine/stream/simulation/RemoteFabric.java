package io.nettysmc.engine.stream.simulation;

import io.nettysmc.engine.linux.Bytes;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.stream.InputBoundary;
import io.nettysmc.engine.stream.TcpSocket;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The handshake of RDMA. Each stream turns to records at a token. Then the client attaches and sends a CLC message on
 * the stream, the server attaches and starts, and the client starts on the server's first CDC.
 */
final class RemoteFabric extends SimulatedFabric {
    private static final byte[] TOKEN = {'t', 'o', 'k', 'e', 'n', '-', '4', '2'};
    private static final Refusal TIMEOUT = new Refusal(Reason.LINK_FAILED, "The server did not answer.");
    private static final int CLC_SIZE = 24;
    private static final int ATTEMPT_AT = 20;

    private final List<RemoteConduit> conduits = new ArrayList<>();
    private boolean tokensPlaced;
    private int attempt;
    private RemoteConduit ofClient;
    private RemoteConduit ofServer;
    private boolean clientWaits;
    private boolean serverAnswered;

    RemoteFabric(World world, Host client, Host server) {
        super(world, client, server);
        server.onClc = this::onConfirm;
        world.step(this, "place tokens", () -> !tokensPlaced && isWanted() && !world.isPreempting(), this::placeTokens);
        world.step(client, "confirm", this::canConfirm, this::confirm);
        world.step(client, "start", () -> clientWaits && ofClient.hasHeardFromPeer(), this::startClient);
        world.timeout(client, "time out", () -> ofClient != null && ofClient.isAttached() && !serverAnswered, () -> {
            serverAnswered = true;
            client.connection.abandonRings(TIMEOUT);
        });
    }

    @Override
    boolean canMeet() {
        return super.canMeet()
                && !client.connection.tcpOutput().isFinished()
                && (server.connection.tcpOutput().carriesControl()
                        || !server.connection.tcpOutput().isFinished());
    }

    private void placeTokens() throws Exception {
        tokensPlaced = true;
        world.atomically(() -> {
            placeToken(client, server);
            placeToken(server, client);
        });
    }

    private void placeToken(Host writer, Host reader) throws IOException {
        long place = writer.connection.tcpOutput().plainOffset() + (writer.ringsOnly ? 0 : world.pick(0, 0, 0, 1, 50));
        reader.connection.expectControl();
        reader.connection.tcpInput().expect(new Token(place));
        writer.connection.tcpOutput().placeMarker(TOKEN, place);
        writer.connection.wake();
    }

    private boolean canConfirm() {
        return isWanted()
                && client.connection.canAttach()
                && client.connection.tcpInput().isFramed()
                && client.connection.tcpOutput().carriesControl();
    }

    private void confirm() throws IOException {
        onHandshakeBegun();
        ofClient = new RemoteConduit(this, client, allocate(ringSize()), allocate(ringSize()));
        ofServer = new RemoteConduit(this, server, allocate(ringSize()), allocate(ringSize()));
        ofClient.pairWith(ofServer);
        conduits.addAll(List.of(ofClient, ofServer));
        clientWaits = true;
        serverAnswered = false;
        client.connection.attach(ofClient);
        ByteBuffer message = ByteBuffer.allocate(CLC_SIZE).put((byte) 0xE2).putShort(5, (short) CLC_SIZE);
        client.connection
                .tcpOutput()
                .sendControl(message.putInt(ATTEMPT_AT, ++attempt).array());
        client.connection.wake();
    }

    private void onConfirm(ByteBuffer message) {
        World.check(message.remaining() == CLC_SIZE, "a CLC message changed its size");
        if (message.getInt(ATTEMPT_AT) == attempt && server.isOpen() && server.connection.canAttach()) {
            serverAnswered = true;
            server.connection.attach(ofServer);
            server.connection.startSending();
        }
    }

    private void startClient() {
        clientWaits = false;
        if (client.isOpen() && ofClient.isAttached()) {
            client.connection.startSending();
        }
    }

    @Override
    void leave(Host host) {
        if (host == client) {
            clientWaits = false;
        }
        host.connection.leaveRings(RELEASED);
    }

    @Override
    void breakLink(Host host) {
        if (ofClient != null) {
            (host == client ? ofClient : ofServer).breakDown();
        }
    }

    @Override
    boolean isHalfDown() {
        return conduits.stream().anyMatch(RemoteConduit::isUnaware);
    }

    @Override
    void checkAtRest() {
        conduits.forEach(RemoteConduit::checkToldOfFailure);
    }

    @Override
    public String toString() {
        return "side channel";
    }

    /** Strips the token at its place. */
    private record Token(long place) implements InputBoundary {
        @Override
        public long plainBytes(TcpSocket socket, long offset, boolean ended) throws IOException {
            if (offset < place) {
                return place - offset;
            }
            int waiting = Math.min(socket.available(), TOKEN.length);
            if (waiting < TOKEN.length && !ended) {
                return 0;
            }
            if (waiting > 0) {
                Bytes inbox = new Bytes(waiting);
                byte[] found = inbox.first(socket.read(inbox.address, waiting));
                World.check(Arrays.equals(found, 0, waiting, TOKEN, 0, waiting), "the token is not in its place");
            }
            return waiting == TOKEN.length ? REACHED : Long.MAX_VALUE;
        }

        @Override
        public boolean isVoid() {
            return false;
        }
    }
}
