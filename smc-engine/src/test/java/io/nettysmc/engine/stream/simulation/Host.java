package io.nettysmc.engine.stream.simulation;

import static io.nettysmc.engine.stream.simulation.World.check;

import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.Loops;
import io.nettysmc.engine.rdma.ClcRecords;
import io.nettysmc.engine.settings.SocketSettings;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.stream.Connection;
import io.nettysmc.engine.stream.StreamContext;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** One process: a loop, a real connection on it, and the application that uses it. */
final class Host implements Connection.Observer {
    private static final Refusal PEER_LOST_LINK = new Refusal(Reason.LINK_FAILED, "The peer has lost the link.");

    final SimulatedSocket socket;
    final Loop loop;
    final Connection connection;
    final Application application;
    final boolean ringsOnly;

    Consumer<ByteBuffer> onClc = message -> check(false, "an unexpected CLC message");
    /** Whether the connection was failed on purpose, because it may use only rings and cannot get any. */
    boolean gaveUp;

    boolean dead;

    private final String name;
    private final StreamContext context;

    Host(World world, String name, boolean ringsOnly) throws IOException {
        this.name = name;
        this.ringsOnly = ringsOnly;
        socket = new SimulatedSocket(world, name);
        loop = Loops.strict(socket, world::now);
        context = new StreamContext(loop);
        SocketSettings settings = new SocketSettings();
        settings.autocorkSize = world.pick(0, 32, settings.autocorkSize);
        connection = new Connection(socket, settings, this::onReady);
        application = new Application(world, this);
        connection.enter(context);
        connection.open(this);
        connection.useControl(new ClcRecords(
                message -> {
                    if (connection.isOpen()) {
                        onClc.accept(message);
                    }
                },
                () -> connection.abandonRings(PEER_LOST_LINK)));
        if (ringsOnly) {
            connection.useRingsOnly();
        }
        world.step(this, "epoll", () -> !dead && socket.hasEvents(), socket::dispatchEvents);
        world.step(this, "jobs", () -> !dead && loop.hasJobs(), loop::runJobs);
        world.step(
                this,
                "timers",
                () -> !dead && loop.hasTimers() && loop.nextDeadline() <= world.now(),
                () -> loop.runTimers(world.now()));
    }

    private void onReady() {
        application.onReady();
    }

    /** Whether it would still take part in a handshake. */
    boolean isOpen() {
        return !dead && !application.closed && connection.failure() == null;
    }

    void giveUp(Refusal why) {
        gaveUp = true;
        connection.fail(why);
    }

    void die() {
        dead = true;
        socket.close();
    }

    /** Frees the memory of a dead process, as its exit would. A live one must have given everything back itself. */
    void finish() throws IOException {
        if (dead && !application.closed) {
            connection.closeNow();
        }
        check(dead || !context.isDraining(), this + " is still closing");
        context.close();
        check(socket.isClosed(), this + " leaks its descriptor");
        check(!loop.hasTimers() && !loop.hasJobs(), this + " leaks a timer or a job");
    }

    @Override
    public void onTcpTraffic(long bytes) {
        check(!ringsOnly || connection.traffic().tcpBytesWritten() == 0, "bytes went by TCP although they must not");
    }

    @Override
    public void onWoken() {}

    @Override
    public void onDetached(Refusal why) {
        check(why.reason() != Reason.PROTOCOL_ERROR, "an honest peer was accused: " + why);
        if (ringsOnly && why.reason() == Reason.LINK_FAILED) {
            giveUp(why);
        }
    }

    @Override
    public String toString() {
        return name;
    }
}
