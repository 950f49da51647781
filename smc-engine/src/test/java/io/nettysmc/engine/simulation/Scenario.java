package io.nettysmc.engine.simulation;

import static io.nettysmc.engine.simulation.World.check;

import io.nettysmc.engine.linux.Memory;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * One seed's run: a few rounds of random actions at both ends, each followed by a check that nothing is stuck, then an
 * orderly end for whoever is left, and the verdict.
 */
final class Scenario {
    /** What carries the rings. The first two are tiny stand-ins, in which more can happen for each byte. */
    enum Kind {
        DIRECT,
        REMOTE,
        SHARED_MEMORY,
        RDMA;

        boolean isDirect() {
            return this == DIRECT || this == SHARED_MEMORY;
        }

        boolean isReal() {
            return this == SHARED_MEMORY || this == RDMA;
        }
    }

    /** Longer than every timer of an open connection, and much shorter than the time after which a close gives up. */
    private final long settlingNanos;

    private final long buffersBefore = Memory.totalMapped();
    private final World world;
    private final boolean direct;
    private final boolean real;
    private final Host client;
    private final Host server;
    private final List<Host> hosts;
    private final ScenarioFabric fabric;
    private final int endingOdds;
    private final int passingOdds;
    private int actionsLeft;
    private World.Action nextAction;
    private Host nextActor;

    Scenario(long seed, Kind kind, boolean ringsOnly, List<String> trace) throws IOException {
        this.world = new World(seed, kind.isReal() ? 24 : 1, trace);
        this.direct = kind.isDirect();
        this.real = kind.isReal();
        this.settlingNanos = TimeUnit.SECONDS.toNanos(kind.isReal() ? 16 : 1);
        client = new Host(world, new Machine(world, "client"), true, ringsOnly);
        server = new Host(world, new Machine(world, "server"), false, ringsOnly);
        hosts = List.of(client, server);
        client.connect(server);
        fabric = switch (kind) {
            case DIRECT -> new DirectFabric(world, client, server);
            case REMOTE -> new RemoteFabric(world, client, server);
            case SHARED_MEMORY -> new RealSharedMemory(world, client, server);
            case RDMA -> new RealRdma(world, client, server);
        };
        endingOdds = world.pick(8, 30, 1000);
        passingOdds = world.pick(3, 10, Integer.MAX_VALUE, Integer.MAX_VALUE);
        for (Host host : hosts) {
            world.step(
                    host.machine,
                    "act",
                    () -> actionsLeft > 0 && !host.machine.dead && !host.detached,
                    () -> act(host));
            world.step(
                    host.machine,
                    "do the next action",
                    () -> nextAction != null && nextActor == host && (!host.detached || host.machine.dead),
                    this::runNextAction);
        }
    }

    List<Host> hosts() {
        return hosts;
    }

    void run() throws IOException {
        try {
            play();
            fabric.checkAtRest();
            hosts.forEach(Host::finish);
            fabric.finish();
            hosts.forEach(host -> host.machine.finish());
        } finally {
            world.end();
        }
        check(Memory.totalMapped() == buffersBefore, "a buffer leaks");
        judge(client, server);
        judge(server, client);
    }

    private void play() {
        if (!world.oneIn(4)) {
            fabric.request();
        }
        if (!fabric.isEstablished() || (real && !world.oneIn(4))) {
            world.settle();
            pass(world.pick(0, 3) * settlingNanos / 16); // A second link comes after two seconds.
        }
        // A channel that requires a fabric is of no use until it has had one.
        for (int rounds = fabric.isEstablished() ? world.between(1, 5) : 0; rounds > 0; rounds--) {
            actionsLeft = world.between(0, 16);
            world.settle();
            checkFlowing(client, server);
            checkFlowing(server, client);
            fabric.checkAtRest();
            if (world.oneIn(2)) {
                pass(world.oneIn(2) ? settlingNanos : settlingNanos / 7);
            }
        }
        actionsLeft = 0;
        everyone(host -> host.application.setStalled(false));
        pass(settlingNanos);
        everyone(host -> check(host.application.pending() == 0, host + " is stuck writing"));
        checkWritesFail(client, server);
        checkWritesFail(server, client);
        everyone(host -> host.application.shutdownOutput());
        pass(settlingNanos);
        everyone(host -> check(host.application.inputEnded, host + " never reads the end"));
        everyone(host -> host.application.close());
        pass(settlingNanos);
        hosts.forEach(host -> check(host.machine.dead || host.application.isFullyClosed(), host + " is stuck closing"));
    }

    private void act(Host host) {
        actionsLeft--;
        Application application = host.application;
        if (application.closed) {
            if (world.oneIn(endingOdds)) {
                kill(host);
            }
        } else if (world.oneIn(endingOdds)) {
            end(host);
        } else if (real && world.oneIn(passingOdds)) {
            fabric.pass(host);
        } else {
            switch (world.between(0, 15)) {
                case 0, 1 -> application.setStalled(!application.stalled);
                case 2 -> fabric.leave(host);
                case 3 -> fabric.breakLink(host);
                case 4, 5, 6 -> fabric.request();
                case 7 -> world.advance(TimeUnit.MILLISECONDS.toNanos(world.pick(1, 11, 210)));
                case 8 -> application.setCorked(world.oneIn(3));
                default -> application.write(world.between(1, world.scale * world.pick(4, 60, 600, 2500)));
            }
        }
    }

    private void end(Host host) {
        Application application = host.application;
        if (world.oneIn(2)) {
            application.write(world.between(1, world.scale * 2500));
        }
        if (application.closed) {
            return;
        }
        switch (world.between(0, 6)) {
            case 0, 1 -> application.shutdownOutput();
            case 2, 3 -> application.close();
            case 4 -> {
                host.connection.settings().linger = 30;
                application.close();
            }
            case 5 -> application.abort();
            default -> kill(host);
        }
        if (!direct && world.oneIn(3)) {
            fabric.breakLink(host); // The last bytes may still be on their way.
        }
    }

    private void kill(Host host) {
        host.die();
        fabric.onDeath(host);
    }

    private interface HostAction {
        void run(Host host);
    }

    /** Has each application that is still there do something, in either order. */
    private void everyone(HostAction action) {
        for (Host host : world.oneIn(2) ? hosts : List.of(server, client)) {
            send(host, action);
        }
    }

    private void send(Host host, HostAction action) {
        nextActor = host;
        nextAction = () -> {
            if (!host.machine.dead && !host.application.closed) {
                action.run(host);
            }
        };
        world.settle();
    }

    private void runNextAction() throws Exception {
        World.Action action = nextAction;
        nextAction = null;
        action.run();
    }

    /** Lets time pass, from one timer to the next. */
    private void pass(long nanos) {
        world.pass(nanos, List.of(client.machine, server.machine));
    }

    /** With no help from a timer, a reader that reads has all that was accepted, and its writer is not waiting. */
    private void checkFlowing(Host writer, Host reader) {
        Application from = writer.application;
        Application to = reader.application;
        boolean healthy = !world.hasThrown && writer.isOpen() && reader.isOpen() && !from.sawError() && !to.sawError();
        boolean passing = writer.passing.isUnderWay() || reader.passing.isUnderWay();
        if (healthy && !passing && !to.stalled && !fabric.isHalfDown()) {
            // A real handshake that is refused is tried again by a timer.
            boolean awaitsRings =
                    real && writer.ringsOnly && !writer.connection.ringPath().hasRings();
            check(awaitsRings || to.received >= from.accepted, reader + " is not woken for bytes that were accepted");
            boolean excused = writer.connection.settings().corked
                    || (writer.ringsOnly && !writer.connection.ringPath().hasRings());
            check(excused || from.pending() == 0, writer + " is not woken to write");
        }
    }

    /** As on TCP, writing to a peer that has gone soon fails. */
    private void checkWritesFail(Host writer, Host gone) {
        Application application = writer.application;
        if ((gone.machine.dead || gone.application.closed)
                && !writer.machine.dead
                && !application.outputShut
                && world.oneIn(2)) {
            for (int i = 0; i < 3; i++) {
                send(writer, host -> application.write(1));
                pass(settlingNanos);
            }
            check(application.closed || application.writeError != null, writer + " writes into the void");
        }
    }

    private void judge(Host writer, Host reader) {
        Application from = writer.application;
        Application to = reader.application;
        boolean cleanEnd = to.sawCleanEnd();
        check(!cleanEnd || to.received >= from.accepted, reader + " saw a clean end, but accepted bytes are missing");
        check(!cleanEnd || !from.abortedWhileWriting, reader + " took an abort for a clean end");

        // TCP itself may lose bytes once somebody aborts, or closes without having read all that the other wrote.
        boolean writerReadAll = from.received == to.offered || (from.inputEnded && !from.sawError());
        boolean readerStayed = to.inputEnded && !reader.machine.dead;
        boolean disturbed = world.hasThrown
                || from.aborted
                || to.aborted
                || writer.gaveUp()
                || reader.gaveUp()
                || (writer.machine.dead && (!direct || writer.passing.hasBegun || reader.passing.hasBegun));
        if (writerReadAll && readerStayed && !disturbed && !(writer.ringsOnly && fabric.hasLinkFailed())) {
            check(to.readError == null, reader + " failed for no reason: " + to.readError);
            check(to.received >= from.accepted, reader + " lost bytes that TCP would have delivered");
        }
        if (!disturbed && !writer.ringsOnly && readerStayed && to.received == from.offered && !to.sawError()) {
            check(from.writeError == null, writer + " failed for no reason: " + from.writeError);
        }
    }
}
