package app.sockets;

import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Blocks a thread on each of many connections that have moved, and tells what the whole process costs meanwhile. The
 * arguments are the kind of threads, their number, and the port of a {@link Mirror}.
 */
public final class Sleepers {
    /** What a JVM with no work stays under in a second. One thread that looked every 10 ms would not. */
    public static final int QUIET_SWITCHES = 100;

    public static final int QUIET_CPU_MILLIS = 50;

    private Sleepers() {}

    public static void main(String[] args) throws Exception {
        ThreadFactory threads = Jvm.threads(args[0]);
        int count = Integer.parseInt(args[1]);
        int port = Integer.parseInt(args[2]);
        CountDownLatch started = new CountDownLatch(count);
        List<Streams> connections = new ArrayList<>();
        List<Future<Boolean>> reads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            Opening opening = Opening.values()[i % Opening.values().length];
            Socket socket = opening.connect(port);
            Streams streams = new Streams(socket);
            streams.move();
            connections.add(streams);
            // On Java 21 a selector holds its carrier, with the agent or without.
            if (opening == Opening.SELECTED && args[0].equals("platform")) {
                socket.getChannel().configureBlocking(false);
            }
            boolean timed = opening == Opening.TIMED_SOCKET || opening == Opening.ADAPTOR;
            reads.add(Jvm.start(threads, () -> {
                started.countDown();
                return streams.read(64, timed ? Way.TIMED_STREAM : streams.usualWay(), 0);
            }));
        }
        Streams unread = new Streams(Opening.SOCKET.connect(port));
        unread.move();
        Future<String> write = Jvm.start(threads, () -> unread.writeUntilFailure(1 << 20, Way.STREAM, -1));
        System.out.println("started=" + started.await(20, TimeUnit.SECONDS));
        System.out.println("moved=" + Jvm.counter("OPEN_ON_SHARED_MEMORY"));

        printQuietestSecond();

        System.out.println("blocked=" + (!write.isDone() && reads.stream().noneMatch(Future::isDone)));
        int woken = 0;
        for (int i = 0; i < count; i++) {
            connections.get(i).ping();
            woken += reads.get(i).get(20, TimeUnit.SECONDS) ? 1 : 0;
        }
        System.out.println("woken=" + woken);
    }

    /** At first the compiler is still at work. */
    private static void printQuietestSecond() throws Exception {
        long switches = Long.MAX_VALUE;
        long millis = Long.MAX_VALUE;
        for (int i = 0; i < 20 && (switches >= QUIET_SWITCHES || millis >= QUIET_CPU_MILLIS); i++) {
            long switchesBefore = contextSwitches();
            Duration before = cpu();
            Thread.sleep(1000);
            millis = cpu().minus(before).toMillis();
            switches = contextSwitches() - switchesBefore;
        }
        System.out.println("switches=" + switches + "\ncpuMillis=" + millis);
    }

    private static Duration cpu() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }

    /** How often the threads that now exist have gone to sleep. */
    private static long contextSwitches() throws IOException {
        long sum = 0;
        try (Stream<Path> tasks = Files.list(Path.of("/proc/self/task"))) {
            for (Path task : tasks.toList()) {
                try {
                    String status = Files.readString(task.resolve("status"));
                    sum += Long.parseLong(status.replaceAll("(?s).*\nvoluntary_ctxt_switches:\\s*(\\d+).*", "$1"));
                } catch (IOException ended) {
                    // It costs nothing more.
                }
            }
        }
        return sum;
    }
}
