package io.nettysmc.engine.stream.simulation;

import static io.nettysmc.engine.stream.simulation.World.check;

import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import java.io.IOException;

/** Stands in for a fabric and its handshake: it attaches pairs of conduits to the two connections. */
abstract class SimulatedFabric {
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
            world.timeout(
                    host,
                    "give up waiting for rings",
                    () -> host.ringsOnly && host.isOpen() && !host.connection.hasRings() && isHopeless(host),
                    () -> host.giveUp(UNREACHABLE));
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

    /** Asks for one handshake, which begins when it can. */
    void request() {
        wanted = true;
    }

    boolean isWanted() {
        return (wanted || client.ringsOnly) && canMeet();
    }

    void onHandshakeBegun() {
        wanted = false;
    }

    /** Has {@code host} give up its rings, if it has any. */
    abstract void leave(Host host);

    /** Breaks the link beneath the rings, if this fabric has links that can break. */
    abstract void breakLink(Host host);

    /** Whether only one end knows that the link is down, so that the other may need a timer to get on. */
    boolean isHalfDown() {
        return false;
    }

    /** Checks what must hold whenever no step is left. */
    void checkAtRest() {}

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

    void finish() {
        check(charged == 0, "bytes saved from a ring were not refunded once each");
        check(openConduits == 0, "a conduit was never released");
    }
}
