package io.nettysmc.engine.simulation;

import io.nettysmc.engine.linux.Memory;
import java.io.IOException;

/** The handshake of shared memory: the server attaches, the client attaches and starts, and the server starts. */
final class DirectFabric extends SimulatedFabric {
    /** The client's conduit, until it has answered. */
    private DirectConduit offered;
    /** The server's conduit, until it has started or lost interest. */
    private DirectConduit waiting;

    DirectFabric(World world, Host client, Host server) {
        super(world, client, server);
        world.step(
                server.machine,
                "accept",
                () -> isWanted() && offered == null && waiting == null && bothCanAttach(),
                this::accept);
        world.step(client.machine, "confirm", () -> offered != null, this::confirm);
        world.step(server.machine, "take the answer", () -> offered == null && waiting != null, this::onAnswer);
    }

    /** A real server finds out about the client by a refusal, and waits before it tries again. */
    private boolean bothCanAttach() {
        return server.connection.ringPath().canAttach()
                && (!client.ringsOnly || client.connection.ringPath().canAttach());
    }

    private void accept() throws IOException {
        onHandshakeBegun();
        Memory clientRmb = allocate(ringSize());
        Memory serverRmb = allocate(ringSize());
        DirectConduit ofClient = new DirectConduit(this, client, clientRmb, serverRmb);
        waiting = new DirectConduit(this, server, serverRmb, clientRmb);
        waiting.pairWith(ofClient);
        waiting.attach();
        offered = ofClient;
    }

    private void confirm() {
        if (client.isOpen() && client.connection.ringPath().canAttach() && !world.oneIn(8)) {
            offered.attach();
            offered.start();
        }
        offered = null;
    }

    private void onAnswer() {
        DirectConduit conduit = waiting;
        waiting = null;
        if (server.isOpen() && conduit.isAttached()) {
            if (conduit.hasPeerStarted()) {
                conduit.start();
            } else {
                server.connection.ringPath().leaveRings(RELEASED);
            }
        }
    }

    @Override
    public void leave(Host host) {
        if (host == server) {
            waiting = null;
        }
        host.connection.ringPath().leaveRings(RELEASED);
    }

    @Override
    public void breakLink(Host host) {
        leave(host);
    }
}
