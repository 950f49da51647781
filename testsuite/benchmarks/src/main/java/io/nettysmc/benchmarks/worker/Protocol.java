package io.nettysmc.benchmarks.worker;

import com.google.gson.Gson;
import io.nettysmc.benchmarks.load.Scenario;
import io.nettysmc.benchmarks.load.Transport;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.zip.DataFormatException;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * What a worker reads and prints, as one line of JSON each. First comes a {@link Setup}, answered by {@link Ready}, and
 * then any number of {@link Command}s. The end of its input ends the worker.
 */
public final class Protocol {
    /** Marks a worker's replies, since the JVM and profilers print on the same stream. */
    public static final String REPLY = "reply: ";
    /** Marks the last line of a worker that has failed. */
    public static final String FAILURE = "failure: ";

    public static final Gson JSON = new Gson();

    private Protocol() {}

    /** What to run. A client is also told its server's {@code address}. */
    public record Setup(
            Transport transport,
            Scenario scenario,
            @Nullable String address) {}

    /** A server's address, or nothing from a client. */
    public record Ready(String address) {}

    /** A step, and for {@link Step#RUN} the round's settings. */
    public record Command(
            Step step, long nanos, boolean paced, @Nullable Scenario scenario) {
        public static Command of(Step step) {
            return new Command(step, 0, false, null);
        }
    }

    /** What a worker can be told to do. */
    public enum Step {
        /** A server gets ready for a round, and answers {@link Ready}. */
        BEGIN,
        /** A client runs a round, and answers {@link Outcome}. */
        RUN,
        /** A server answers with its {@link Usage} since it began. */
        END,
        /** Either runs its garbage collector, and answers {@link Ready}. */
        COLLECT,
        /** A server answers with its host's {@link RdmaEnd}. */
        DESCRIBE
    }

    /** A client's account of a round. The latencies are a histogram, packed by {@link #pack}. */
    public record Outcome(
            long operations,
            long nanos,
            String latencies,
            List<String> paths,
            String fallback,
            int upgradedIdleConnections,
            int descriptors,
            Usage usage) {}

    static String pack(Histogram histogram) {
        ByteBuffer buffer = ByteBuffer.allocate(histogram.getNeededByteBufferCapacity());
        int length = histogram.encodeIntoCompressedByteBuffer(buffer);
        return Base64.getEncoder().encodeToString(Arrays.copyOf(buffer.array(), length));
    }

    public static Histogram unpack(String packed) {
        try {
            return Histogram.decodeFromCompressedByteBuffer(
                    ByteBuffer.wrap(Base64.getDecoder().decode(packed)), 0);
        } catch (DataFormatException e) {
            throw new IllegalArgumentException("A worker sent a damaged histogram", e);
        }
    }
}
