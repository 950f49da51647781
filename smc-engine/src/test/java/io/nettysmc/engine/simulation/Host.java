package io.nettysmc.engine.simulation;

import static io.nettysmc.engine.simulation.World.check;

import io.nettysmc.engine.loop.FaultScope;
import io.nettysmc.engine.settings.SocketSettings;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.stream.Connection;
import java.io.IOException;

/** One end of a connection: a real {@link Connection} on a machine's loop, and the application that uses it. */
final class Host {
    final World world;
    final Machine machine;
    final SimulatedSocket socket;
    final Connection connection;
    final Application application;
    final Passing passing = new Passing(this);
    final boolean ringsOnly;
    final boolean client;

    /** What precedes the connection's close. */
    Runnable onClosing = () -> {};

    /** Whether the connection has left its loop for a moment, so that the application cannot use it. */
    boolean detached;

    Host(World world, Machine machine, boolean client, boolean ringsOnly) throws IOException {
        this.world = world;
        this.machine = machine;
        this.client = client;
        this.ringsOnly = ringsOnly;
        socket = new SimulatedSocket(world, machine);
        SocketSettings settings = new SocketSettings();
        settings.autocorkSize = world.pick(0, 32 * world.scale, settings.autocorkSize);
        if (world.scale == 1 && world.oneIn(2)) {
            settings.sendBufferSize = 1; // Only the socket's own, small size then counts as what TCP would buffer.
        }
        connection = new Connection(socket, settings, new FaultScope(this::onFault), this::onReady);
        application = new Application(world, this);
        connection.enter(machine.streams);
        world.step(machine, "epoll", () -> !machine.dead && socket.hasEvents(), socket::dispatchEvents);
    }

    void connect(Host server) {
        socket.connect(server.socket);
        application.peer = server.application;
        server.application.peer = application;
    }

    private void onReady() {
        check(!ringsOnly || connection.traffic().tcpBytesWritten() == 0, "bytes went by TCP although they must not");
        check(
                world.hasThrown || !(connection.failure() instanceof Refusal why && why.isFatal()),
                "an honest peer was accused");
        if (!detached) {
            application.onReady();
        }
    }

    /** As the facade and a channel do between them. */
    private void onFault(Throwable cause) {
        connection.abort(cause);
        if (application.closed) {
            onClosing.run();
            connection.closeNow();
            application.onClosedByFault();
        } else {
            application.readError = connection.failure();
            application.close();
        }
    }

    /** Whether it would still take part in a handshake. */
    boolean isOpen() {
        return !machine.dead && !application.closed && connection.failure() == null;
    }

    /** Whether the connection was failed on purpose, because it cannot get the rings that it needs, or be passed. */
    boolean gaveUp() {
        return passing.failed || (ringsOnly && connection.failure() != null);
    }

    void die() {
        machine.dead = true;
        socket.close();
    }

    /** Frees the memory of a dead process, as its exit would. A live one must have given everything back itself. */
    void finish() {
        if (machine.dead) {
            onClosing.run();
            connection.closeNow();
        }
        check(socket.isClosed(), this + " leaks its descriptor");
    }

    @Override
    public String toString() {
        return machine.toString();
    }
}
