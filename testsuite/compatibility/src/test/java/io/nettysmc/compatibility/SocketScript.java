package io.nettysmc.compatibility;

import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;

import app.sockets.Opening;
import app.sockets.Way;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Turns a seed into steps for {@link SocketPair}. It follows the state of both ends, only so as to choose steps whose
 * outcome depends on no delay and no buffer's size. What that outcome is, it leaves to the JDK.
 */
final class SocketScript {
    /** So much fits any socket's window, so writing it never blocks, and it all arrives unread. */
    private static final int UNREAD_LIMIT = 40_000;

    private static final List<String> OPTIONS = List.of(
            "SO_KEEPALIVE true",
            "SO_KEEPALIVE false",
            "TCP_KEEPIDLE 600",
            "TCP_KEEPIDLE 0",
            "TCP_KEEPINTERVAL 40",
            "TCP_KEEPCOUNT 3",
            "SO_SNDBUF 150000",
            "SO_RCVBUF 200000",
            "SO_RCVBUF -1",
            "SO_REUSEADDR true",
            "IP_TOS 16");

    private final List<String> steps = new ArrayList<>();
    private final Random random;
    private final boolean virtual;
    private final boolean tls;
    private final End client;
    private final End server;

    /** After the kill switch or urgent data, a connection need not move soon. */
    private boolean mustMove = true;

    private final class End {
        final String name;
        final Opening opening = oneOf(Opening.values());
        final boolean inline = chance(2);
        boolean blocking = true;
        boolean inputShut;
        boolean outputShut;
        boolean closed;
        int unread;

        /** How many of the unread bytes lead past an urgent one that is not in line. */
        int pastMark;

        End(String name) {
            this.name = name;
        }

        End peer() {
            return this == client ? server : client;
        }

        boolean isChannel() {
            return opening.isChannel() && !tls;
        }

        boolean reads() {
            return !closed && !inputShut;
        }

        boolean writes() {
            return !closed && !outputShut;
        }

        void step(String format, Object... arguments) {
            steps.add(name + ' ' + format.formatted(arguments));
        }

        /** On any thread but those that {@code start} uses. */
        void call(String format, Object... arguments) {
            step(oneOf("a ", "b ") + format, arguments);
        }
    }

    private SocketScript(long seed, boolean mayBeVirtual, boolean mayBeTls) {
        random = new Random(new Random(seed).nextLong());
        virtual = chance(2) && mayBeVirtual;
        tls = chance(6) && mayBeTls;
        client = new End("client");
        server = new End("server");
    }

    static List<String> of(long seed, boolean mayBeVirtual, boolean mayBeTls) {
        return new SocketScript(seed, mayBeVirtual, mayBeTls).generate();
    }

    private List<String> generate() {
        steps.add("open %s %s %s".formatted(virtual ? "virtual" : "platform", client.opening, server.opening));
        for (End end : List.of(client, server)) {
            if (end.inline) {
                end.call("inline");
            }
        }
        if (tls) {
            steps.add("secure");
        }
        repeat(random.nextInt(8), false);
        if (mustMove) {
            readAll(client);
            readAll(server);
            steps.add("move");
        }
        repeat(random.nextInt(12), false);
        repeat(random.nextInt(16), true);
        End first = oneOf(client, server);
        close(first, true);
        readAll(first.peer());
        read(first.peer());
        write(first.peer());
        close(first.peer(), false);
        return steps;
    }

    private void repeat(int count, boolean mayEnd) {
        for (int i = 0; i < count; i++) {
            End end = oneOf(client, server);
            switch (random.nextInt(mayEnd ? 24 : 17)) {
                case 0, 1, 2, 3 -> write(end);
                case 4, 5, 6 -> read(end);
                case 7 -> available(end);
                case 8, 9 -> switchMode(end);
                case 10, 11 -> select(end);
                case 12 -> aside(end);
                case 13 -> blockInRead(end, false);
                case 14 -> blockInSelect(end);
                case 15 -> transfer(end);
                case 16 -> urgent(end);
                case 17, 18 -> blockInRead(end, true);
                case 19 -> blockInWrite(end);
                case 20 -> shutdownOutput(end);
                case 21 -> shutdownInput(end);
                case 22 -> interruptFirst(end);
                default -> close(end, true);
            }
        }
    }

    private void write(End end) {
        End peer = end.peer();
        int count = size(UNREAD_LIMIT);
        boolean refused = peer.closed || peer.inputShut && peer.outputShut;
        if (!end.writes()) {
            // A socket asks the kernel, whose answer changes when a reset arrives.
            if (end.closed || end.isChannel() || !refused) {
                end.call("write %d %s", count, way(end, true));
            }
        } else if (refused) {
            end.call("flood %d %s", count, way(end, true));
        } else if (peer.unread + count <= UNREAD_LIMIT && (peer.reads() || peer.unread > 0)) {
            end.call("write %d %s", count, way(end, true));
            peer.unread += count;
        }
    }

    private void read(End end) {
        if (!end.reads()) {
            end.call("read 9 %s", way(end, false));
        } else if (end.unread > 0) {
            take(end, size(end.unread));
        } else if (!end.peer().writes()) {
            end.call("read 9 %s", way(end, false));
        } else {
            end.call("readOnce 9 %s 3", end.blocking ? Way.STREAM : oneOf(Way.values()));
        }
    }

    private void readAll(End end) {
        if (end.reads() && end.unread > 0) {
            take(end, end.unread);
        }
    }

    private void take(End end, int count) {
        end.call("read %d %s", count, way(end, true));
        end.unread -= count;
        end.pastMark = Math.max(0, end.pastMark - count);
    }

    /** Also makes sure that what was written has arrived. */
    private void available(End end) {
        if (tls || end.pastMark > 0) {
            readAll(end);
        }
        end.call("available %d", end.reads() ? end.unread : 0);
    }

    private void switchMode(End end) {
        if (end.isChannel()) {
            end.blocking = !end.blocking;
            end.call("cancel then %sblocking %b", oneOf("", "flush then "), end.blocking);
        }
    }

    private void select(End end) {
        if (end.blocking || end.closed) {
            switchMode(end);
            return;
        }
        int interest = oneOf(0, OP_READ, OP_READ, OP_WRITE, OP_READ | OP_WRITE);
        boolean readable = end.unread > 0 || end.inputShut || !end.peer().writes();
        // Once the connection is over, the JDK reports all that is asked for.
        int awaited = interest & (readable ? OP_READ | OP_WRITE : OP_WRITE);
        end.call("selectUntil %d %d %d", random.nextInt(3), interest, awaited);
        if (chance(5)) {
            end.call(oneOf("cancel", "closeSelector 0", "closeSelector 1"));
        }
    }

    /** Does something that leaves the streams as they are. */
    private void aside(End end) {
        switch (random.nextInt(4)) {
            case 0 -> end.call("option %s", OPTIONS.get(random.nextInt(OPTIONS.size())));
            case 1 -> end.call("describe");
            default -> {
                steps.add("switch " + end.name + oneOf(" off", " off", " on"));
                mustMove = false;
            }
        }
    }

    /**
     * It returns the connection to plain TCP. Unlike the JDK, the agent refuses it while the peer has not read what
     * went by TCP, or has ended its output behind unread bytes.
     */
    private void urgent(End end) {
        End peer = end.peer();
        if (!tls && end.writes() && peer.reads() && (peer.writes() || end.unread == 0) && chance(3)) {
            readAll(peer);
            end.call("urgent %b then write 5 %s", peer.inline, way(end, true));
            peer.pastMark = peer.inline ? 0 : 1;
            peer.unread = peer.inline ? 6 : 5;
            mustMove = false;
        }
    }

    private boolean flows(End from) {
        return from.writes() && from.peer().reads();
    }

    private void blockInRead(End end, boolean mayEnd) {
        End peer = end.peer();
        if (!flows(peer)) {
            return;
        }
        readAll(end);
        int count = size(UNREAD_LIMIT);
        end.step("start reader read %d %s %d", count, kind(end, false), end.blocking ? -1 : 2);
        end.step("blocked reader 3");
        if (chance(2)) {
            aside(oneOf(client, server));
        }
        int waker = !mayEnd ? -1 : random.nextInt(end.blocking && !tls ? 5 : 2);
        switch (waker) {
            case 0 -> shutdownOutput(peer);
            case 1 -> close(peer, false);
            case 2 -> end.call("shutdownInput");
            case 3 -> end.call("close");
            case 4 -> end.step("interrupt reader");
            default -> {}
        }
        end.inputShut = waker == 2;
        end.closed = waker == 3 || waker == 4 && (end.isChannel() || virtual);
        if (flows(peer)) {
            peer.call("write %d %s", count, way(peer, true));
        }
        end.step("join reader");
        flushIfClosed(end);
    }

    /** Two threads wait for the same channel, each on a selector of its own. */
    private void blockInSelect(End end) {
        if (end.blocking || !flows(end.peer())) {
            switchMode(end);
            return;
        }
        readAll(end);
        end.step("start reader select 0 %d -1", OP_READ);
        end.step("start writer select 1 %d -1", OP_READ);
        end.step("blocked reader 3");
        end.step("blocked writer 3");
        if (chance(2)) {
            aside(oneOf(client, server));
        }
        boolean wakesOne = chance(2);
        if (wakesOne) {
            end.step(oneOf("a wakeup 0", "a closeSelector 0", "interrupt reader"));
            end.step("join reader");
        }
        end.peer().call("write 7 %s", way(end.peer(), true));
        end.unread = 7;
        if (!wakesOne) {
            end.step("join reader");
        }
        end.step("join writer");
    }

    /** More than any buffer holds, in one direction or in both at once. */
    private void transfer(End end) {
        List<End> writers = (chance(2) ? List.of(end) : List.of(end, end.peer()))
                .stream().filter(this::flows).toList();
        int count = size(8 << 20);
        for (End writer : writers) {
            readAll(writer.peer());
        }
        for (End writer : writers) {
            Way kind = kind(writer, true);
            // Programs rely on a blocking write to take everything. The JDK's may not on a virtual thread, or beside a
            // read with a time-out.
            if (writer.blocking && !virtual && writers.size() == 1 && kind != Way.FILE) {
                writer.step("start writer writeWhole %d %s", count, kind);
            } else {
                writer.step("start writer write %d %s %d", count, kind, oneOf(-1, 0));
            }
        }
        if (chance(3)) {
            aside(end);
        }
        for (End writer : writers) {
            writer.peer().step("start reader read %d %s %d", count, kind(writer.peer(), true), oneOf(-1, 1));
        }
        if (chance(3)) {
            aside(end);
        }
        for (End writer : writers) {
            writer.step("join writer");
            writer.peer().step("join reader");
        }
    }

    /** The peer does not read, and the write ends with the connection. */
    private void blockInWrite(End end) {
        End peer = end.peer();
        if (tls || !flows(end)) {
            return;
        }
        readAll(peer);
        if (end.reads()) {
            available(end);
        }
        end.step("start writer flood 1000000 %s 2", kind(end, false));
        end.step("blocked writer 30");
        if (chance(3)) {
            aside(oneOf(client, server));
        }
        switch (random.nextInt(!end.blocking ? 1 : end.isChannel() || virtual ? 4 : 3)) {
            case 0 -> {
                settleKeys(peer);
                peer.call("close");
                peer.closed = true;
                flushIfClosed(peer);
            }
            case 1 -> {
                end.call("shutdownOutput");
                end.outputShut = true;
            }
            case 2 -> {
                end.call("close");
                end.closed = true;
            }
            default -> {
                end.step("interrupt writer");
                end.closed = true;
            }
        }
        end.step("join writer");
        flushIfClosed(end);
        if (!peer.closed) {
            // Whether a FIN gets out before the reset for unread bytes depends on what the buffers hold.
            boolean mayReset = end.closed && end.unread > 0;
            steps.add("drain %s %b %s".formatted(peer.name, mayReset, way(peer, false)));
        }
    }

    private void interruptFirst(End end) {
        if (end.isChannel() && end.blocking && end.reads()) {
            available(end);
            settleKeys(end);
            end.call("interruptSelf then read 1 %s", way(end, false));
            end.closed = true;
            flushIfClosed(end);
        }
    }

    private void shutdownOutput(End end) {
        end.call("shutdownOutput");
        end.outputShut = true;
    }

    private void shutdownInput(End end) {
        if (!tls) {
            available(end);
            end.call("shutdownInput");
            end.inputShut = true;
        }
    }

    private void close(End end, boolean mayWrite) {
        End peer = end.peer();
        settleKeys(end);
        // A close with unread bytes is a reset too, and a reset discards what is still on its way.
        boolean resets = !tls && chance(4);
        if (end.reads() && end.unread > 0) {
            available(end);
        }
        if (peer.reads() && peer.unread > 0 && (resets || end.unread > 0)) {
            available(peer);
        }
        if (resets || chance(8)) {
            end.call("option SO_LINGER %d", resets ? 0 : 5);
        }
        if (mayWrite && !resets && end.unread == 0 && flows(end) && peer.unread < UNREAD_LIMIT && chance(2)) {
            int count = size(UNREAD_LIMIT - peer.unread);
            end.call("write %d %s then close", count, way(end, true));
            peer.unread += count;
        } else {
            end.call("close");
        }
        end.closed = true;
        flushIfClosed(end);
    }

    /** The JDK sends a FIN first if it closes a registered channel, and a call registers only if it has to wait. */
    private void settleKeys(End end) {
        if (end.isChannel() && !end.closed) {
            end.call(end.blocking || chance(2) ? "cancel then flush" : "select 0 0 0");
        }
    }

    private void flushIfClosed(End end) {
        if (end.closed) {
            end.call("flush");
        }
    }

    /** A way, and a selector that no blocked call has. */
    private String way(End end, boolean mayBeFile) {
        return kind(end, mayBeFile) + " " + oneOf(-1, 0, 0, 1);
    }

    /** A transfer from a socket does not tell the end of the stream, and no close wakes one to a socket. */
    private Way kind(End end, boolean mayBeFile) {
        Way way = oneOf(Way.values());
        boolean fits = way.isStream() ? end.blocking : end.isChannel() && (mayBeFile || way != Way.FILE);
        return fits ? way : kind(end, mayBeFile);
    }

    /** From 1 to {@code limit}, with small sizes as likely as large ones. */
    private int size(int limit) {
        return 1 + random.nextInt(Math.max(1, limit >> random.nextInt(12)));
    }

    private boolean chance(int oneIn) {
        return random.nextInt(oneIn) == 0;
    }

    @SafeVarargs
    private <T> T oneOf(T... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
