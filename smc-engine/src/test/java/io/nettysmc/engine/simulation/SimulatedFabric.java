package io.nettysmc.engine.simulation;

import static io.nettysmc.engine.simulation.World.check;

import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.stream.Connection;
import java.io.IOException;

/** Stands in for a fabric and its handshake: it attaches pairs of tiny conduits to the two connections. */
abstract class SimulatedFabric implements ScenarioFabric {
    static final Refusal RELEASED = new Refusal(Reason.RINGS_RELEASED, "The scenario gave up the rings.");
    static final Refusal UNREACHABLE = new Refusal(Reason.NO_ANSWER, "No handshake can succeed any more.");

    final World world;
    final Host client;
    final Host server;
    /** Conduits that a connection has opened and not released. */
    int openConduits;

    /** Whether any end has been told that its link failed. */
    boolean linkFailed;

    private boolean wanted;
    private long charged;

    SimulatedFabric(World world, Host client, Host server) {
        this.world = world;
        this.client = client;
        this.server = server;
        for (Host host : new Host[] {client, server}) {
            host.connection.open(new Observer(host));
            if (host.ringsOnly) {
                host.connection.ringPath().useRingsOnly();
            }
            world.timeout(
                    host.machine,
                    "give up waiting for rings",
                    () -> host.ringsOnly
                            && host.isOpen()
                            && !host.connection.ringPath().hasRings()
                            && isHopeless(host),
                    () -> host.connection.fail(UNREACHABLE));
        }
    }

    /** Whether a host without rings has something to send or to wait for, and will never get any. */
    private boolean isHopeless(Host host) {
        return host.application.pending() > 0 && !canMeet();
    }

    /** Whether a handshake could still succeed, at least once the applications have read what waits. */
    boolean canMeet() {
        return client.isOpen() && server.isOpen();
    }

    @Override
    public void request() {
        wanted = true;
    }

    boolean isWanted() {
        return (wanted || client.ringsOnly) && canMeet();
    }

    void onHandshakeBegun() {
        wanted = false;
    }

    @Override
    public boolean hasLinkFailed() {
        return linkFailed;
    }

    Memory allocate(int size) throws IOException {
        Memory memory = Memory.allocate(size);
        world.atEnd(memory::unmap);
        return memory;
    }

    int ringSize() {
        return world.pick(16, 64, 256, 1024);
    }

    /** Stands in for the budget, and returns the refund. */
    Runnable charge(int bytes) {
        charged += bytes;
        return () -> charged -= bytes;
    }

    @Override
    public void finish() {
        check(charged == 0, "bytes saved from a ring were not refunded once each");
        check(openConduits == 0, "a conduit was never released");
    }

    private record Observer(Host host) implements Connection.Observer {
        @Override
        public void onTcpTraffic(long bytes) {}

        @Override
        public void onWoken() {}

        @Override
        public void onDetached(Refusal why) {
            check(why.reason() != Reason.PROTOCOL_ERROR, "an honest peer was accused: " + why);
            if (host.ringsOnly && why.reason() == Reason.LINK_FAILED) {
                host.connection.fail(why);
            }
        }
    }
}
