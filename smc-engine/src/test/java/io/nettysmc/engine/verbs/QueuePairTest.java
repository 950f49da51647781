package io.nettysmc.engine.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import io.nettysmc.engine.verbs.End.Completion;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("rdma")
@Timeout(60)
class QueuePairTest {
    private static final int OK = Completions.SUCCESS;
    private static final int REMOTE_ACCESS_ERROR = 10;
    private static final int RETRIES_EXCEEDED = 12;
    private static final int RNR_RETRIES_EXCEEDED = 13;

    private final byte[] data = new byte[End.RING_SIZE];
    private End a;
    private End b;

    @BeforeEach
    void open() throws IOException {
        Port port = End.port(Inet4Address.class);
        a = new End(port);
        b = new End(port);
        new Random(1).nextBytes(data);
        a.source.memory().buffer().put(0, data);
    }

    @AfterEach
    void close() throws IOException {
        a.close();
        b.close();
    }

    private void connect() throws IOException {
        b.pair.postReceives(0);
        End.connect(a, b);
    }

    private byte[] ring() {
        byte[] bytes = new byte[End.RING_SIZE];
        b.ring.memory().buffer().get(0, bytes);
        return bytes;
    }

    private Post write(int offset, int length, int target) {
        return a.slot.write(a.source, offset, length, b.ring.address() + target, b.ring.rkey());
    }

    private void sendAndAwait(int requests, int receive) throws Exception {
        a.messages.buffer().putLong(a.layout.slotOffset(0) + 36, 77L + receive);
        assertThat(a.slot.send(44, -5, Post.SIGNALLED)).isEqualTo(requests);
        assertThat(b.await(1)).containsExactly(new Completion(End.FIRST_RECEIVE + receive, OK));
        assertThat(b.queue.byteLength(0)).isEqualTo(44);
        assertThat(b.messages.buffer().getLong(b.layout.receiveOffset(receive) + 36))
                .isEqualTo(77L + receive);
        assertThat(a.await(1)).as("only the send is signalled").containsExactly(new Completion(-5, OK));
    }

    /** The first length goes inline, and so does the second on most devices. The third is several packets. */
    @ParameterizedTest
    @ValueSource(ints = {1, 100, 9000})
    void postsEveryShape(int length) throws Exception {
        connect();
        byte[] expected = new byte[End.RING_SIZE];
        sendAndAwait(1, 0);

        write(3, length, 5);
        System.arraycopy(data, 3, expected, 5, length);
        sendAndAwait(2, 1);
        assertThat(ring()).isEqualTo(expected);

        write(7, length, End.RING_SIZE - length);
        write(20_000, length + 2, 30_000);
        System.arraycopy(data, 7, expected, End.RING_SIZE - length, length);
        System.arraycopy(data, 20_000, expected, 30_000, length + 2);
        sendAndAwait(3, 2);
        assertThat(ring()).isEqualTo(expected);
    }

    @Test
    void writesInlineWhatFits() throws Exception {
        connect();
        int fits = a.pair.capacity.inlineBytes();
        // Only an inline request can do without its key.
        a.source.close();
        write(0, fits, 0);
        sendAndAwait(2, 0);
        assertThat(ring()).startsWith(Arrays.copyOf(data, fits));
        write(0, fits + 1, 0).send(44, 9, Post.SIGNALLED);
        assertThat(a.await(1).get(0).status()).isNotEqualTo(OK);
    }

    @Test
    void connectsOverIpv6() throws Exception {
        close();
        Port port = End.port(Inet6Address.class);
        a = new End(port);
        b = new End(port);
        connect();
        sendAndAwait(1, 0);
    }

    @Test
    void probeNeedsNoReceiveAndFailsOnceThePeerIsGone() throws Exception {
        End.connect(a, b);
        a.slot.probe(1);
        assertThat(a.await(1)).containsExactly(new Completion(1, OK));
        assertThat(b.queue.poll()).isZero();

        try (End lonely = new End(a.port)) {
            lonely.connect(b, End.IMPATIENT);
            b.pair.close();
            lonely.slot.probe(2);
            assertThat(lonely.await(1)).containsExactly(new Completion(2, RETRIES_EXCEEDED));
        }
    }

    @Test
    void sendFailsWithoutAReceive() throws Exception {
        End.connect(a, b);
        a.slot.send(44, 3, 0);
        assertThat(a.await(1)).containsExactly(new Completion(3, RNR_RETRIES_EXCEEDED));
        assertThat(Completions.describe(RNR_RETRIES_EXCEEDED)).contains("RNR");
    }

    @Test
    void peerCannotWriteToALocalRegion() throws Exception {
        connect();
        a.slot.write(a.source, 0, 8, b.source.address(), b.source.rkey()).send(44, 4, Post.SIGNALLED);
        assertThat(a.await(2))
                .containsExactly(new Completion(4, REMOTE_ACCESS_ERROR), new Completion(4, Completions.FLUSHED));
        assertThat(b.source.memory().buffer().getLong(0)).isZero();
    }

    @Test
    void armedQueueFiresOnceAndOnlyForWhatWasAskedFor() throws Exception {
        connect();
        b.queue.arm(true);
        sendAndAwait(1, 0);
        assertThat(b.consumeEvents()).isZero();

        a.slot.send(44, 0, Post.SOLICITED);
        awaitOneEvent();
        a.slot.send(44, 0, Post.SOLICITED);
        b.await(2);
        assertThat(b.consumeEvents()).isZero();

        b.queue.arm(false);
        a.slot.send(44, 0, 0);
        awaitOneEvent();
    }

    @Test
    @Tag("kernel")
    void aChannelsDescriptorIsTheKernelsEventFile() throws IOException {
        assertThat(Files.readSymbolicLink(
                        Path.of("/proc/self/fd/" + b.queue.events().fd())))
                .hasToString("anon_inode:[infinibandevent]");
    }

    private void awaitOneEvent() throws Exception {
        int events;
        while ((events = b.consumeEvents()) == 0) {
            Thread.sleep(1);
        }
        assertThat(events).isOne();
    }

    @Test
    void errorStateFlushesEveryReceive() throws Exception {
        connect();
        b.pair.toError();
        assertThat(b.await(End.RECEIVES)).hasSize(End.RECEIVES).allMatch(c -> c.status() == Completions.FLUSHED);
    }

    @Test
    void postingAndPollingAllocateNothing() throws Exception {
        b.close();
        b = new End(a.port, 1, QueuePair.INLINE_BYTES);
        End.connect(a, b);
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        exchange(20);
        int rounds = 500;
        long before = threads.getCurrentThreadAllocatedBytes();
        exchange(rounds);
        assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(rounds);
    }

    private void exchange(int rounds) throws IOException {
        for (int i = 0; i < rounds; i++) {
            b.pair.postReceives(0);
            b.queue.arm(false);
            write(0, 200, 0);
            write(500, 8, 200).send(44, i, Post.SIGNALLED);
            spin(b.queue);
            spin(a.queue);
            b.consumeEvents();
        }
    }

    private static void spin(Completions queue) throws IOException {
        while (queue.poll() == 0 && !Thread.currentThread().isInterrupted()) {
            Thread.yield();
        }
        if (queue.status(0) != OK) {
            throw new IOException(Completions.describe(queue.status(0)));
        }
    }

    @Test
    void refusedStepLeavesNothingStaged() throws Exception {
        connect();
        assertThatThrownBy(() -> write(0, 1, 0).write(a.source, End.RING_SIZE, 1, 0, 0))
                .isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> write(0, 1, 0).write(a.source, 0, 1, 0, 0).write(a.source, 0, 1, 0, 0))
                .isInstanceOf(IllegalStateException.class);
        assertThatIllegalArgumentException().isThrownBy(() -> write(0, 0, 0));
        sendAndAwait(1, 0);
    }

    @Test
    void failureNamesItsCallAndErrno() throws Exception {
        assertThatThrownBy(() -> {
                    for (int i = 0; i <= b.pair.capacity.receiveDepth(); i += End.RECEIVES) {
                        b.pair.postReceives(0);
                    }
                })
                .isInstanceOfSatisfying(VerbsException.class, e -> {
                    assertThat(e.call()).isEqualTo("ibv_post_recv");
                    assertThat(e.errno()).isEqualTo(12);
                    assertThat(e.isMemlockFailure()).isFalse();
                });
    }
}
