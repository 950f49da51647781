package io.nettysmc.doctor;

import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.SmcChannelOption;
import io.nettysmc.channel.SmcEventLoopGroup;
import io.nettysmc.channel.SmcException;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.channel.SmcSocketChannel;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.doctor.Finding.Status;
import io.nettysmc.engine.settings.SettingSources;
import io.nettysmc.engine.settings.Settings;
import io.nettysmc.engine.status.Counter;
import io.nettysmc.engine.status.Counters;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Tests the real path to a {@link PeerListener}, step by step, and stops at the first that fails. */
final class PeerTest {
    /** How long the listener looks for this end. It is short, so that it has its reason before this end gives up. */
    static final Duration MEETING = Duration.ofSeconds(8);

    private static final int KIB = 1024;
    private static final int LARGEST = 1024 * KIB;
    private static final int SMALL_RING = 16 * KIB;

    /** Small enough to go inline on any adapter, and a prime, so that some cross each end of a ring. */
    private static final int ODD_SIZE = 61;

    /** A link is probed after five to ten seconds of silence. */
    private static final Duration QUIET = Duration.ofSeconds(12);

    private static final Duration ROUND = Duration.ofMillis(400);

    private final List<Finding> findings = new ArrayList<>();
    private final InetSocketAddress address;
    private final Set<DataPath> allowed;
    private final EventLoopGroup group = new SmcEventLoopGroup(1, new SmcIoHandlerConfig());
    private String step = "connect";

    private record Connection(SmcSocketChannel channel, Echoes echoes) {
        int repeat(int size, IntPredicate condition) throws IOException, InterruptedException {
            return echoes.repeat(channel, size, condition);
        }

        /** Returns the echoes a second in the best of three rounds, since the first also warms up the compiler. */
        double measure(int size) throws IOException, InterruptedException {
            double best = 0;
            for (int round = 0; round < 3; round++) {
                long start = System.nanoTime();
                int count = repeat(size, any -> System.nanoTime() - start < ROUND.toNanos());
                best = Math.max(best, count * 1e9 / (System.nanoTime() - start));
            }
            return best;
        }
    }

    private PeerTest(InetSocketAddress address, Set<DataPath> allowed) {
        this.address = address;
        this.allowed = allowed;
    }

    /** The fabrics for a test: RDMA too, since it is tested before it is named. Null leaves them to the setting. */
    static @Nullable Set<DataPath> unlessNamed() {
        return SettingSources.read().given(Settings.FABRICS) == null
                ? Set.of(DataPath.SHARED_MEMORY, DataPath.RDMA)
                : null;
    }

    /** With no {@code allowed} fabrics, it takes the best that reaches the listener. */
    static Report run(InetSocketAddress address, Set<DataPath> allowed) throws InterruptedException {
        PeerTest test = new PeerTest(address, allowed);
        try (Socket control = new Socket()) {
            return new Report(test.findings, Set.of(test.takeSteps(control)));
        } catch (IOException e) {
            test.findings.add(new Finding(test.step, Status.FAILED, String.valueOf(e.getMessage())));
            return new Report(test.findings, Set.of());
        } finally {
            test.group.shutdownGracefully(0, 1, TimeUnit.SECONDS).await(1, TimeUnit.MINUTES);
        }
    }

    private void pass(String detail, String next) {
        findings.add(new Finding(step, Status.OK, detail));
        step = next;
    }

    private DataPath takeSteps(Socket control) throws IOException, InterruptedException {
        Connection tcp = connectByTcp(control);
        pass("TCP reaches the listener at " + address, "handshake");

        Connection fabric = connectByFabric(control, null);
        DataPath path = fabric.channel.dataPath();
        long failuresBefore = Counters.total(Counter.LINK_FAILURES);
        pass("The connection is on " + Report.nameOf(path) + ", and TCP is barred from it", "sizes");

        for (int power = 2; power <= LARGEST; power *= 2) {
            for (int size = power - 1; size <= power + 1; size++) {
                fabric.repeat(size, count -> false);
            }
        }
        pass("Messages from 1 byte to 1 MiB came back intact", "wrap");

        Connection unequal = connectByFabric(control, SMALL_RING);
        unequal.repeat(ODD_SIZE, count -> count < 2 * SMALL_RING / ODD_SIZE + 1);
        unequal.repeat(SMALL_RING - 1, count -> count < 40);
        pass("Small and large messages crossed the ends of unequal rings intact", "quiet");

        if (path == DataPath.RDMA) {
            Thread.sleep(QUIET.toMillis());
            fabric.repeat(ODD_SIZE, count -> false);
            if (Counters.total(Counter.LINK_FAILURES) != failuresBefore) {
                throw new IOException("A link failed, and another took over. Check each port's path, and the log.");
            }
            pass("Every link outlived " + QUIET.toSeconds() + " quiet seconds and their keep-alives", "latency");
        }

        step = "latency"; // Only RDMA has the step "quiet".
        pass(
                format(
                        "A round trip of 64 B takes %.1f us, and %.1f us by TCP",
                        1e6 / fabric.measure(64), 1e6 / tcp.measure(64)),
                "rate");
        double megabytes = LARGEST / 1e6;
        pass(
                format(
                        "Echoes of 1 MiB carry %.1f MB/s each way, and %.1f MB/s by TCP",
                        megabytes * fabric.measure(LARGEST), megabytes * tcp.measure(LARGEST)),
                "");
        return path;
    }

    private static String format(String pattern, double first, double second) {
        return String.format(Locale.ROOT, pattern, first, second);
    }

    private Connection connectByTcp(Socket control) throws IOException, InterruptedException {
        try {
            control.connect(address, (int) MEETING.toMillis());
            control.setSoTimeout((int) TimeUnit.MINUTES.toMillis(1));
            control.getOutputStream().write(PeerListener.CONTROL);
            askWhy(control); // The answer shows that the listener now serves this host.
            return connect(new Bootstrap().option(SmcChannelOption.UPGRADE, UpgradeMode.OFF));
        } catch (IOException e) {
            throw new IOException(
                    "No doctor answers at " + address + " (" + e + "). Run doctor --listen there, and open that TCP"
                            + " port in any firewall.",
                    e);
        }
    }

    private Connection connectByFabric(Socket control, @Nullable Integer sendBuffer)
            throws IOException, InterruptedException {
        try {
            return connect(new Bootstrap()
                    .option(SmcChannelOption.UPGRADE, UpgradeMode.REQUIRED)
                    .option(SmcChannelOption.FABRICS, allowed.isEmpty() ? unlessNamed() : allowed)
                    .option(ChannelOption.SO_SNDBUF, sendBuffer));
        } catch (SmcException e) {
            throw new IOException(
                    e.getMessage() + " The listener says: " + askWhy(control) + " RDMA needs UDP to pass both ways, on"
                            + " port 4791 and on the connection's own two ports.",
                    e);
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

    private Connection connect(Bootstrap bootstrap) throws IOException, InterruptedException {
        Echoes echoes = new Echoes(LARGEST + 1);
        ChannelFuture connected = bootstrap
                .group(group)
                .channel(SmcSocketChannel.class)
                .handler(echoes)
                .connect(address)
                .await();
        if (!connected.isSuccess()) {
            throw connected.cause() instanceof IOException cause ? cause : new IOException(connected.cause());
        }
        connected.channel().writeAndFlush(Unpooled.wrappedBuffer(new byte[] {PeerListener.ECHO}));
        return new Connection((SmcSocketChannel) connected.channel(), echoes);
    }
}
