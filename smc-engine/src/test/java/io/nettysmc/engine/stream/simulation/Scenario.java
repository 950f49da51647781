package io.nettysmc.engine.stream.simulation;

import static io.nettysmc.engine.stream.simulation.World.check;

import io.nettysmc.engine.linux.Memory;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * One seed's run: a few rounds of random actions at both ends, each followed by a check that nothing is stuck, then an
 * orderly end for whoever is left, and the verdict.
 */
final class Scenario {
    /** Longer than every timer of an open connection, and much shorter than the time after which a close gives up. */
    private static final long SETTLING_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final World world;
    private final boolean direct;
    private final Host client;
    private final Host server;
    private final List<Host> hosts;
    private final SimulatedFabric fabric;
    private final int endingOdds;
    private int actionsLeft;
    private World.Action errand;
    private Host errandHost;

    Scenario(long seed, boolean direct, boolean ringsOnly, List<String> trace) throws IOException {
        this.world = new World(seed, trace);
        this.direct = direct;
        client = new Host(world, "client", ringsOnly);
        server = new Host(world, "server", ringsOnly);
        hosts = List.of(client, server);
        client.socket.connect(server.socket);
        client.application.peer = server.application;
        server.application.peer = client.application;
        fabric = direct ? new DirectFabric(world, client, server) : new RemoteFabric(world, client, server);
        endingOdds = world.pick(8, 30, 1000);
        for (Host host : hosts) {
            world.step(host, "act", () -> actionsLeft > 0 && !host.dead, () -> act(host));
            world.step(host, "errand", () -> errand != null && errandHost == host, this::runErrand);
        }
    }

    List<Host> hosts() {
        return hosts;
    }

    void run() throws IOException {
        long buffersBefore = Memory.totalMapped();
        try {
            play();
            for (Host host : hosts) {
                host.finish();
            }
        } finally {
            world.end();
        }
        fabric.finish();
        check(Memory.totalMapped() == buffersBefore, "a buffer leaks");
        judge(client, server);
        judge(server, client);
    }

    private void play() {
        if (!world.oneIn(4)) {
            fabric.request();
        }
        for (int rounds = world.between(1, 5); rounds > 0; rounds--) {
            actionsLeft = world.between(0, 16);
            world.settle();
            checkFlowing(client, server);
            checkFlowing(server, client);
            fabric.checkAtRest();
            if (world.oneIn(2)) {
                pass(SETTLING_NANOS);
            }
        }
        actionsLeft = 0;
        everyone(host -> host.application.setStalled(false));
        pass(SETTLING_NANOS);
        everyone(host -> check(host.application.pending() == 0, host + " is stuck writing"));
        checkWritesFail(client, server);
        checkWritesFail(server, client);
        everyone(host -> host.application.shutdownOutput());
        pass(SETTLING_NANOS);
        everyone(host -> check(host.application.inputEnded, host + " never reads the end"));
        everyone(host -> host.application.close());
        pass(SETTLING_NANOS);
        hosts.forEach(host -> check(host.dead || host.application.isFullyClosed(), host + " is stuck closing"));
    }

    private void act(Host host) {
        actionsLeft--;
        Application application = host.application;
        if (application.closed) {
            if (world.oneIn(endingOdds)) {
                host.die();
            }
        } else if (world.oneIn(endingOdds)) {
            end(host);
        } else {
            switch (world.between(0, 15)) {
                case 0, 1 -> application.setStalled(!application.stalled);
                case 2 -> fabric.leave(host);
                case 3 -> fabric.breakLink(host);
                case 4, 5, 6 -> fabric.request();
                case 7 -> world.advance(TimeUnit.MILLISECONDS.toNanos(world.pick(1, 11, 210)));
                case 8 -> application.setCorked(world.oneIn(3));
                default -> application.write(world.between(1, world.pick(4, 60, 600, 2500)));
            }
        }
    }

    private void end(Host host) {
        Application application = host.application;
        if (world.oneIn(2)) {
            application.write(world.between(1, 2500));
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
            default -> host.die();
        }
        if (!direct && world.oneIn(3)) {
            fabric.breakLink(host); // With the last bytes still on their way.
        }
    }

    private interface Errand {
        void run(Host host);
    }

    /** Has each application that is still there do something, in either order. */
    private void everyone(Errand action) {
        for (Host host : world.oneIn(2) ? hosts : List.of(server, client)) {
            send(host, action);
        }
    }

    private void send(Host host, Errand action) {
        errandHost = host;
        errand = () -> {
            if (!host.dead && !host.application.closed) {
                action.run(host);
            }
        };
        world.settle();
    }

    private void runErrand() throws Exception {
        World.Action action = errand;
        errand = null;
        action.run();
    }

    /** Lets time pass, from one timer to the next. */
    private void pass(long nanos) {
        long end = world.now() + nanos;
        while (world.now() < end) {
            long next = end;
            for (Host host : hosts) {
                next = !host.dead && host.loop.hasTimers() ? Math.min(next, host.loop.nextDeadline()) : next;
            }
            world.advance(next - world.now());
            world.settle();
        }
    }

    /** With no help from a timer, a reader that reads has all that was accepted, and its writer is not waiting. */
    private void checkFlowing(Host writer, Host reader) {
        Application from = writer.application;
        Application to = reader.application;
        boolean healthy = writer.isOpen() && reader.isOpen() && !from.sawError() && !to.sawError();
        if (healthy && !to.stalled && !fabric.isHalfDown()) {
            check(to.received >= from.accepted, reader + " is not woken for bytes that were accepted");
            boolean excused =
                    writer.connection.settings().corked || (writer.ringsOnly && !writer.connection.hasRings());
            check(excused || from.pending() == 0, writer + " is not woken to write");
        }
    }

    /** As on TCP, writing to a peer that has gone soon fails. */
    private void checkWritesFail(Host writer, Host gone) {
        Application application = writer.application;
        if ((gone.dead || gone.application.closed) && !writer.dead && !application.outputShut && world.oneIn(2)) {
            for (int i = 0; i < 3; i++) {
                send(writer, host -> application.write(1));
                pass(SETTLING_NANOS);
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
        boolean readerStayed = to.inputEnded && !reader.dead;
        boolean disturbed = from.aborted || to.aborted || writer.gaveUp || reader.gaveUp || (writer.dead && !direct);
        if (writerReadAll && readerStayed && !disturbed && !(writer.ringsOnly && fabric.linkFailed)) {
            check(to.readError == null, reader + " failed for no reason: " + to.readError);
            check(to.received >= from.accepted, reader + " lost bytes that TCP would have delivered");
        }
        if (!disturbed && !writer.ringsOnly && readerStayed && to.received == from.offered && !to.sawError()) {
            check(from.writeError == null, writer + " failed for no reason: " + from.writeError);
        }
    }
}
