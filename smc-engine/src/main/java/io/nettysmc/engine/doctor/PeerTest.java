package io.nettysmc.engine.doctor;

import io.nettysmc.engine.ProcessState;
import io.nettysmc.engine.doctor.Findings.Outcome;
import io.nettysmc.engine.settings.Mode;
import io.nettysmc.engine.settings.SettingSources;
import io.nettysmc.engine.settings.Settings;
import io.nettysmc.engine.status.Counter;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.status.StreamPath;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Tests the real path to a doctor that listens, step by step, and stops at the first that fails. */
final class PeerTest {
    static final Duration LISTENING = Duration.ofMinutes(15);

    /** How long the listener looks for this end. It is short, so that it has its reason before this end gives up. */
    private static final Duration MEETING = Duration.ofSeconds(8);

    private static final int SMALL_RING = 16 * 1024;

    /** Small enough to go inline on any adapter, and a prime, so that some cross each end of a ring. */
    private static final int ODD_SIZE = 61;

    /** A link is probed after five to ten seconds of silence. */
    private static final Duration QUIET = Duration.ofSeconds(12);

    private static final Duration ROUND = Duration.ofMillis(400);

    private final Findings report;
    private final InetSocketAddress address;
    private final @Nullable Set<StreamPath> allowed;
    private String step = "connect";

    private PeerTest(Findings report, InetSocketAddress address, Set<StreamPath> allowed) {
        this.report = report;
        this.address = address;
        this.allowed = allowed.isEmpty() ? unlessNamed() : allowed;
    }

    /** The fabrics for a test: RDMA too, since it is tested before it is named. Null leaves them to the setting. */
    private static @Nullable Set<StreamPath> unlessNamed() {
        return SettingSources.read().given(Settings.FABRICS) == null
                ? Set.of(StreamPath.SHARED_MEMORY, StreamPath.RDMA)
                : null;
    }

    /** Is the listener, and returns whether a test has come and gone. */
    static boolean serve(InetSocketAddress address) throws IOException {
        try (EchoServer server = new EchoServer(SettingSources.read(), null)) {
            int port = server.start(address, unlessNamed(), MEETING).getPort();
            System.err.println("Waiting for one test. On the other host, run: doctor --peer THIS_HOST:" + port);
            return server.ended
                    .completeOnTimeout(false, LISTENING.toSeconds(), TimeUnit.SECONDS)
                    .join();
        }
    }

    /** With no {@code allowed} fabrics, it takes the best that reaches the listener. No other counts as working. */
    static void run(Findings report, InetSocketAddress address, Set<StreamPath> allowed) {
        report.fabrics.clear();
        PeerTest test = new PeerTest(report, address, allowed);
        try (TestLoop loop = new TestLoop(SettingSources.read());
                Socket control = new Socket()) {
            report.fabrics.add(Findings.nameOf(test.takeSteps(loop, control)));
        } catch (IOException e) {
            report.add(test.step, Outcome.FAILED, e.getMessage());
        }
    }

    private void pass(String detail, String next) {
        report.add(step, Outcome.OK, detail);
        step = next;
    }

    private StreamPath takeSteps(TestLoop loop, Socket control) throws IOException {
        Echoes tcp = connectByTcp(loop, control);
        pass("TCP reaches the listener at " + address, "handshake");

        Echoes fabric = connectByFabric(loop, control, 0);
        StreamPath path = fabric.path();
        long failuresBefore = ProcessState.CURRENT.totals.get(Counter.LINK_FAILURES);
        pass("The connection is on " + Findings.nameOf(path) + ", and TCP is barred from it", "sizes");

        for (int power = 2; power <= Echoes.LARGEST; power *= 2) {
            for (int size = power - 1; size <= power + 1; size++) {
                fabric.repeat(size, count -> false);
            }
        }
        pass("Messages from 1 byte to 1 MiB came back intact", "wrap");

        Echoes unequal = connectByFabric(loop, control, SMALL_RING);
        unequal.repeat(ODD_SIZE, count -> count < 2 * SMALL_RING / ODD_SIZE + 1);
        unequal.repeat(SMALL_RING - 1, count -> count < 40);
        pass("Small and large messages crossed the ends of unequal rings intact", "quiet");

        if (path == StreamPath.RDMA) {
            loop.runUntil(() -> false, QUIET);
            fabric.repeat(ODD_SIZE, count -> false);
            if (ProcessState.CURRENT.totals.get(Counter.LINK_FAILURES) != failuresBefore) {
                throw new IOException("A link failed, and another took over. Check each port's path, and the log.");
            }
            pass("Every link outlived " + QUIET.toSeconds() + " quiet seconds and their keep-alives", "latency");
        }

        step = "latency"; // Only RDMA has the step "quiet".
        pass(
                format(
                        "A round trip of 64 B takes %.1f us, and %.1f us by TCP",
                        1e6 / measure(fabric, 64), 1e6 / measure(tcp, 64)),
                "rate");
        double megabytes = Echoes.LARGEST / 1e6;
        pass(
                format(
                        "Echoes of 1 MiB carry %.1f MB/s each way, and %.1f MB/s by TCP",
                        megabytes * measure(fabric, Echoes.LARGEST), megabytes * measure(tcp, Echoes.LARGEST)),
                "");
        return path;
    }

    /** Returns the echoes a second in the best of three rounds, since the first also warms up the compiler. */
    private static double measure(Echoes echoes, int size) throws IOException {
        double best = 0;
        for (int round = 0; round < 3; round++) {
            long start = System.nanoTime();
            int count = echoes.repeat(size, any -> System.nanoTime() - start < ROUND.toNanos());
            best = Math.max(best, count * 1e9 / (System.nanoTime() - start));
        }
        return best;
    }

    private static String format(String pattern, double first, double second) {
        return String.format(Locale.ROOT, pattern, first, second);
    }

    private Echoes connectByTcp(TestLoop loop, Socket control) throws IOException {
        try {
            control.connect(address, (int) MEETING.toMillis());
            control.setSoTimeout((int) TimeUnit.MINUTES.toMillis(1));
            control.getOutputStream().write(EchoServer.CONTROL);
            askWhy(control); // The answer shows that the listener now serves this host.
            return Echoes.connect(loop, address, Mode.OFF, null, 0);
        } catch (IOException e) {
            throw new IOException(
                    "No doctor answers at " + address + " (" + e + "). Run doctor --listen there, and open that TCP"
                            + " port in any firewall.",
                    e);
        }
    }

    private Echoes connectByFabric(TestLoop loop, Socket control, int sendBuffer) throws IOException {
        try {
            return Echoes.connect(loop, address, Mode.REQUIRED, allowed, sendBuffer);
        } catch (Refusal e) {
            String advice = allowed == null || allowed.contains(StreamPath.RDMA)
                    ? " RDMA needs UDP to pass both ways, on port 4791 and on the connection's own two ports."
                    : "";
            throw new IOException(EchoServer.describe(e) + " The listener says: " + askWhy(control) + advice, e);
        }
    }

    private static String askWhy(Socket control) throws IOException {
        control.getOutputStream().write('?');
        String line =
                new BufferedReader(new InputStreamReader(control.getInputStream(), StandardCharsets.UTF_8)).readLine();
        if (line == null) {
            throw new IOException("The listener has closed. It may be serving another test");
        }
        return line;
    }
}
