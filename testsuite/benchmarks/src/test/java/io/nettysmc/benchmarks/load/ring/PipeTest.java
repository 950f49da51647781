package io.nettysmc.benchmarks.load.ring;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.benchmarks.load.RingShape;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PipeTest {
    private static final int CAPACITY = 256 * 1024;

    /** The bare ring is the ceiling for the transport. If it lost or overwrote messages, its rate would be too high. */
    @ParameterizedTest
    @CsvSource({"false, 64", "true, 64", "false, 65536"})
    @Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void messagesSurviveManyLaps(boolean slots, int size, @TempDir Path folder) throws Exception {
        Path file = Files.createFile(folder.resolve("ring"));
        RingShape shape = new RingShape(CAPACITY, slots);
        Pipe sender = MappedPipe.map(file, 1, shape, size);
        Pipe receiver = MappedPipe.map(file, 1, shape, size);
        byte[] stream = new byte[10 * CAPACITY];
        new Random(1).nextBytes(stream);

        CompletableFuture<Void> sent = CompletableFuture.runAsync(() -> {
            for (int offset = 0; offset < stream.length; offset += size) {
                sender.send(ByteBuffer.wrap(stream).slice(offset, size));
            }
        });
        ByteBuffer received = ByteBuffer.allocate(stream.length);
        for (int offset = 0; offset < stream.length; offset += size) {
            receiver.receive(received.slice(offset, size));
        }
        sent.get();

        assertThat(received.mismatch(ByteBuffer.wrap(stream))).isEqualTo(-1);
    }
}
