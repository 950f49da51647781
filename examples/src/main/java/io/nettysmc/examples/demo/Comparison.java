package io.nettysmc.examples.demo;

import io.netty.channel.Channel;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.SmcChannelSnapshot;
import io.nettysmc.channel.SmcSocketChannel;
import io.nettysmc.examples.Requester;
import io.nettysmc.examples.Transport;
import java.util.Arrays;
import java.util.Locale;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** One row of the demo's table: the same exchange, on an SMC connection and on an epoll connection. */
record Comparison(String name, SmcSocketChannel smc, Channel epoll) {
    private static final String COLUMNS = "%-13s %12s %12s %9s  %-14s %12s";
    static final String HEADING =
            String.format(COLUMNS, "Round trip", "epoll", "SMC", "Speed-up", "SMC's path", "Bytes by TCP");

    private static final int ROUNDS = 5;
    private static final long PATIENCE_SECONDS = 30;

    /** Gives the compiler the same time with each transport, and SMC the traffic that makes it leave TCP. */
    void warmUp(DataPath expected, long roundNanos) throws InterruptedException, ExecutionException, TimeoutException {
        for (int round = 0; round < ROUNDS; round++) {
            time(epoll, roundNanos);
            time(smc, roundNanos);
        }
        for (int round = 0; round < 10 * ROUNDS && smc.dataPath() != expected; round++) {
            time(smc, roundNanos);
        }
        checkPath(expected);
    }

    /** Times the two in turns, so that both meet the same noise, and formats the medians. */
    String measure(DataPath expected, long roundNanos)
            throws InterruptedException, ExecutionException, TimeoutException {
        double[] epollMicros = new double[ROUNDS];
        double[] smcMicros = new double[ROUNDS];
        SmcChannelSnapshot before = smc.snapshot();
        for (int round = 0; round < ROUNDS; round++) {
            epollMicros[round] = time(epoll, roundNanos);
            smcMicros[round] = time(smc, roundNanos);
        }
        checkPath(expected);
        SmcChannelSnapshot after = smc.snapshot();
        double byTcp =
                after.tcpBytesRead() + after.tcpBytesWritten() - before.tcpBytesRead() - before.tcpBytesWritten();
        double all = after.bytesRead() + after.bytesWritten() - before.bytesRead() - before.bytesWritten();
        return String.format(
                COLUMNS,
                name,
                format("%.1f us", median(epollMicros)),
                format("%.1f us", median(smcMicros)),
                format("%.1fx", median(epollMicros) / median(smcMicros)),
                after.dataPath(),
                format("%.1f%%", 100 * byTcp / all));
    }

    private void checkPath(DataPath expected) {
        if (smc.dataPath() != expected) {
            throw new IllegalStateException(
                    name + " should be on " + expected + ", but is on " + Transport.describePath(smc));
        }
    }

    /** The mean round trip, in microseconds, over one round. */
    private static double time(Channel channel, long roundNanos)
            throws InterruptedException, ExecutionException, TimeoutException {
        Requester<?> requester = channel.pipeline().get(Requester.class);
        if (requester == null) {
            throw new IllegalStateException("The server closed " + channel);
        }
        long start = System.nanoTime();
        long count = requester
                .repeatWhile(n -> n == 0 || System.nanoTime() - start < roundNanos)
                .get(PATIENCE_SECONDS, TimeUnit.SECONDS);
        return (System.nanoTime() - start) / 1e3 / count;
    }

    private static double median(double[] values) {
        return Arrays.stream(values).sorted().toArray()[values.length / 2];
    }

    private static String format(String pattern, double value) {
        return String.format(Locale.ROOT, pattern, value);
    }
}
