package app.sockets;

import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ClosedSelectorException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Scanner;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/**
 * Keeps a writer and a reader busy on each of a few connections to a {@link Mirror}, and closes some under them. The
 * arguments are the kind of threads and the port. It answers each line of input with its pid, once more connections
 * have ended, and finishes at the line {@code stop}.
 */
public final class Races {
    private static final int CONNECTIONS = 4;
    private static final AtomicLong ENDED = new AtomicLong();
    private static volatile boolean stopping;

    private Races() {}

    public static void main(String[] args) throws Exception {
        ThreadFactory threads = Jvm.threads(args[0]);
        List<Future<?>> workers = new ArrayList<>();
        for (int i = 0; i < CONNECTIONS; i++) {
            workers.add(Jvm.start(threads, () -> {
                while (!stopping) {
                    useConnection(threads, Integer.parseInt(args[1]));
                    ENDED.incrementAndGet();
                }
                return null;
            }));
        }
        Scanner input = new Scanner(System.in);
        while (!stopping) {
            stopping = input.nextLine().equals("stop");
            long goal = ENDED.get() + CONNECTIONS;
            Jvm.eventually(() -> stopping || ENDED.get() >= goal);
            for (Future<?> worker : workers) {
                if (stopping || worker.isDone()) {
                    worker.get();
                }
            }
            System.out.println(ProcessHandle.current().pid());
        }
    }

    private static void useConnection(ThreadFactory threads, int port) throws Exception {
        Random random = ThreadLocalRandom.current();
        Opening opening = Opening.values()[random.nextInt(Opening.values().length)];
        int total = 1 + random.nextInt(16 << 20 >> random.nextInt(8));
        boolean cutsShort = random.nextInt(3) == 0;
        Socket socket = opening.connect(port);
        Streams streams = new Streams(socket);
        if (opening == Opening.SELECTED) {
            socket.getChannel().configureBlocking(false);
        }
        // The JDK does not guard a transfer from a file against the socket's close.
        List<Way> ways = Stream.of(Way.values())
                .filter(way -> way.isStream() ? opening != Opening.SELECTED : opening.isChannel())
                .filter(way -> way != Way.FILE || !cutsShort)
                .toList();
        List<Future<?>> calls = List.of(
                Jvm.start(threads, () -> {
                    inPieces(total, ways, (count, way) -> streams.write(count, way, 0));
                    socket.shutdownOutput();
                    return null;
                }),
                Jvm.start(threads, () -> {
                    inPieces(total, ways, (count, way) -> streams.read(count, way, 1));
                    return streams.read(1, streams.usualWay(), 1);
                }));
        if (cutsShort) {
            Jvm.eventually(() -> streams.received() >= total / 2);
            socket.close();
            streams.selectors.close();
        }
        for (Future<?> call : calls) {
            join(call, cutsShort);
        }
        if (!cutsShort && streams.received() != total) {
            throw new AssertionError(streams.received() + " of " + total + " bytes came back");
        }
        socket.close();
        streams.selectors.close();
    }

    private interface Piece {
        void carry(int count, Way way) throws IOException;
    }

    private static void inPieces(int total, List<Way> ways, Piece piece) throws IOException {
        Random random = ThreadLocalRandom.current();
        for (int left = total; left > 0; ) {
            int count = Math.min(left, 1 + random.nextInt(1 << 19 >> random.nextInt(16)));
            piece.carry(count, ways.get(random.nextInt(ways.size())));
            left -= count;
        }
    }

    private static void join(Future<?> call, boolean closed) throws Exception {
        try {
            call.get(60, TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            Throwable cause = e.getCause();
            boolean tellsOfClose = cause instanceof ClosedChannelException
                    || cause instanceof ClosedSelectorException
                    || cause instanceof CancelledKeyException
                    || cause instanceof SocketException && cause.getMessage().matches("Socket (is )?closed");
            if (!closed || !tellsOfClose) {
                throw e;
            }
        }
    }
}
