package io.nettysmc.engine.monitor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.nettysmc.engine.linux.UnixSocket;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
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
        listener = UnixSocket.openStream();
        other = UnixSocket.openStream();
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
                Thread.sleep(1);
                heard = other.send(new byte[] {'a'});
            }
            return null;
        });
        new Thread(neverDone).start();

        try (StatusSocket socket = new StatusSocket(listener.accept(), Duration.ofMillis(100))) {
            assertThatIOException().isThrownBy(socket::receiveRequest).withMessageContaining("did not answer");
        }
        neverDone.get();
    }

    @Test
    void aRequestWithoutEndIsRefused() throws IOException {
        other.send(new byte[2048]);

        try (StatusSocket socket = new StatusSocket(listener.accept())) {
            assertThatIOException().isThrownBy(socket::receiveRequest).withMessageContaining("not understood");
        }
    }

    @Test
    void anAnswerThatIsCutShortIsNotTakenForWhole() throws IOException {
        UnixSocket process = listener.accept();
        process.send("HTTP/1.1 200 OK\r\nContent-Length: 10\r\n\r\nshort".getBytes(StandardCharsets.UTF_8));

        assertThatIOException()
                .isThrownBy(() -> new StatusSocket(other, Duration.ofMillis(100)).ask("GET /status"))
                .withMessageContaining("did not answer");
        process.close();
    }
}
