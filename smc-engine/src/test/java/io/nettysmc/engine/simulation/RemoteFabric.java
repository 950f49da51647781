package io.nettysmc.engine.simulation;

import io.nettysmc.engine.rdma.ClcRecords;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * The handshake of RDMA. Each stream turns to records at a token. Then the client attaches and sends a CLC message on
 * the stream, the server attaches and starts, and the client starts on the server's first CDC.
 */
final class RemoteFabric extends SimulatedFabric {
    private static final Refusal TIMEOUT = new Refusal(Reason.LINK_FAILED, "The server did not answer.");
    private static final Refusal PEER_LOST_LINK = new Refusal(Reason.LINK_FAILED, "The peer has lost the link.");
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
        client.connection
                .tcpPath()
                .input()
                .useControl(controlOf(client, message -> World.check(false, "an unexpected CLC message")));
        server.connection.tcpPath().input().useControl(controlOf(server, this::onConfirm));
        world.step(this, "place tokens", () -> !tokensPlaced && isWanted() && !world.isPreempting(), this::placeTokens);
        world.step(client.machine, "confirm", this::canConfirm, this::confirm);
        world.step(client.machine, "start", () -> clientWaits && ofClient.hasHeardFromPeer(), this::startClient);
        world.timeout(
                client.machine, "time out", () -> ofClient != null && ofClient.isAttached() && !serverAnswered, () -> {
                    serverAnswered = true;
                    client.connection.ringPath().abandonRings(TIMEOUT);
                });
    }

    private static ClcRecords controlOf(Host host, Consumer<ByteBuffer> onClc) {
        return new ClcRecords(
                message -> {
                    if (host.connection.isOpen()) {
                        onClc.accept(message);
                    }
                },
                () -> host.connection.ringPath().abandonRings(PEER_LOST_LINK));
    }

    @Override
    boolean canMeet() {
        return super.canMeet()
                && !client.connection.tcpPath().output().isFinished()
                && (server.connection.tcpPath().output().carriesControl()
                        || !server.connection.tcpPath().output().isFinished());
    }

    private void placeTokens() throws Exception {
        tokensPlaced = true;
        Token.placeBoth(world, client, server);
    }

    private boolean canConfirm() {
        return isWanted()
                && client.connection.ringPath().canAttach()
                && client.connection.tcpPath().input().isFramed()
                && client.connection.tcpPath().output().carriesControl();
    }

    private void confirm() throws IOException {
        onHandshakeBegun();
        ofClient = new RemoteConduit(this, client, allocate(ringSize()), allocate(ringSize()));
        ofServer = new RemoteConduit(this, server, allocate(ringSize()), allocate(ringSize()));
        ofClient.pairWith(ofServer);
        conduits.addAll(List.of(ofClient, ofServer));
        clientWaits = true;
        serverAnswered = false;
        client.connection.ringPath().attach(ofClient);
        ByteBuffer message = ByteBuffer.allocate(CLC_SIZE).put((byte) 0xE2).putShort(5, (short) CLC_SIZE);
        client.connection
                .tcpPath()
                .output()
                .sendControl(message.putInt(ATTEMPT_AT, ++attempt).array());
        client.connection.wake();
    }

    private void onConfirm(ByteBuffer message) {
        World.check(message.remaining() == CLC_SIZE, "a CLC message changed its size");
        if (message.getInt(ATTEMPT_AT) == attempt
                && server.isOpen()
                && server.connection.ringPath().canAttach()) {
            serverAnswered = true;
            server.connection.ringPath().attach(ofServer);
            server.connection.ringPath().startSending();
        }
    }

    private void startClient() {
        clientWaits = false;
        if (client.isOpen() && ofClient.isAttached()) {
            client.connection.ringPath().startSending();
        }
    }

    @Override
    public void leave(Host host) {
        if (host == client) {
            clientWaits = false;
        }
        host.connection.ringPath().leaveRings(RELEASED);
    }

    @Override
    public void breakLink(Host host) {
        if (ofClient != null) {
            (host == client ? ofClient : ofServer).breakDown();
        }
    }

    @Override
    public boolean isHalfDown() {
        return conduits.stream().anyMatch(RemoteConduit::isUnaware);
    }

    @Override
    public void checkAtRest() {
        conduits.forEach(RemoteConduit::checkToldOfFailure);
    }

    @Override
    public String toString() {
        return "side channel";
    }
}
