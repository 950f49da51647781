package io.nettysmc.engine.rendezvous;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nettysmc.engine.linux.Bytes;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.stream.InputBoundary;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TokenBoundaryTest {
    private static final String SECRET = "the secret is 16";

    private final PipeSocket socket = new PipeSocket();
    private final Bytes discarded = new Bytes(1);
    private long now;
    private long wait;
    private final TokenBoundary boundary =
            new TokenBoundary(number("0123456789abcdef"), () -> now, nanos -> wait = nanos, () -> {});

    private static UUID number(String text) {
        return Secrets.get(StandardCharsets.US_ASCII.encode(text));
    }

    @BeforeEach
    void acknowledgePlace() throws IOException {
        socket.watch(0, 0, events -> {});
        boundary.moveTo(10);
    }

    private void arrive(String text) {
        PipeSocket peer = new PipeSocket();
        peer.inFlight.add(StandardCharsets.US_ASCII.encode(text));
        socket.arrive(peer, text.length());
    }

    @Test
    void stripsATokenThatArrivesInPieces() throws IOException {
        assertThat(boundary.plainBytes(socket, 4, false)).isEqualTo(6);
        arrive("01234");
        assertThat(boundary.plainBytes(socket, 10, false)).isZero();
        arrive("56789abcdef" + SECRET.substring(0, 3));
        assertThat(boundary.plainBytes(socket, 10, false)).isZero();
        arrive(SECRET.substring(3) + 'X');
        assertThat(boundary.plainBytes(socket, 10, false)).isEqualTo(InputBoundary.REACHED);
        assertThat(socket.available()).isOne();
        assertThat(boundary.secret()).isEqualTo(number(SECRET));
    }

    @Test
    void keepsDataThatDiffersOnlyInTheTagsLastByte() throws IOException {
        arrive("0123456789abcdeF");
        assertThat(boundary.plainBytes(socket, 10, false)).isGreaterThanOrEqualTo(16);
        assertThat(socket.available()).isEqualTo(16);
    }

    @Test
    void letsALookAlikeGoWhenThePeerNamesAnotherPlaceOrEnds() throws IOException {
        arrive("0");
        assertThat(boundary.plainBytes(socket, 10, false)).isZero();
        boundary.moveTo(11);
        assertThat(boundary.plainBytes(socket, 10, false)).isOne();
        boundary.moveTo(10);
        assertThat(boundary.plainBytes(socket, 10, true)).isPositive();
    }

    @Test
    void letsALookAlikeGoAfterAWhileAndFailsIfItWasTheTokenAfterAll() throws IOException {
        arrive("0");
        assertThat(boundary.plainBytes(socket, 10, false)).isZero();
        now += wait;
        assertThat(boundary.plainBytes(socket, 10, false)).isOne();
        socket.read(discarded.address, 1);
        arrive("123456789abcdef" + SECRET);
        assertThatThrownBy(() -> boundary.plainBytes(socket, 11, false)).isInstanceOf(Refusal.class);
    }
}
