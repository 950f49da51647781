package io.nettysmc.engine.monitor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.nettysmc.engine.linux.UnixSocket;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 90, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class StatusSocketTest {
    private UnixSocket listener;
    private UnixSocket other;

    @BeforeEach
    void connect() throws IOException {
        String name = "status-socket-test/" + System.nanoTime();
        listener = UnixSocket.open();
        other = UnixSocket.open();
        assertThat(listener.listen(name)).isTrue();
        assertThat(other.connect(name)).isEqualTo(UnixSocket.Answer.CONNECTED);
    }

    @AfterEach
    void close() {
        other.close();
        listener.close();
    }

    @Test
    void theDeadlineEndsAnExchangeThatKeepsMakingProgress() throws Exception {
        FutureTask<Void> neverDone = new FutureTask<>(() -> {
            boolean heard = true;
            while (heard) {
                heard = other.awaitWritable(-1) && other.send(new byte[] {1});
            }
            return null;
        });
        new Thread(neverDone).start();

        try (StatusSocket socket = new StatusSocket(listener.accept(), Duration.ofMillis(100))) {
            assertThatIOException().isThrownBy(() -> socket.receive(10)).withMessageContaining("did not answer");
        }
        neverDone.get();
    }

    @Test
    void aTextBeyondItsLimitIsRefused() throws IOException {
        other.send(new byte[] {1, 'a', 'b'});
        other.send(new byte[] {0, 'c'});

        try (StatusSocket socket = new StatusSocket(listener.accept())) {
            assertThatIOException().isThrownBy(() -> socket.receive(2)).withMessageContaining("more than 2 bytes");
        }
    }
}
