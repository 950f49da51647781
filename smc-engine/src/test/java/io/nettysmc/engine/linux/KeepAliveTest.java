package io.nettysmc.engine.linux;

import static io.nettysmc.engine.linux.SocketOptions.IPPROTO_TCP;
import static io.nettysmc.engine.linux.SocketOptions.SOL_SOCKET;
import static io.nettysmc.engine.linux.SocketOptions.SO_KEEPALIVE;
import static io.nettysmc.engine.linux.SocketOptions.TCP_KEEPCNT;
import static io.nettysmc.engine.linux.SocketOptions.TCP_KEEPIDLE;
import static io.nettysmc.engine.linux.SocketOptions.TCP_KEEPINTVL;
import static io.nettysmc.engine.linux.SocketOptions.TCP_USER_TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the kernel is told while the engine probes, and what the application sees meanwhile. */
class KeepAliveTest {
    private static final int NAT_SECONDS = 45;

    private InetSocket socket;
    private SocketOptions options;

    private interface View {
        int get(int level, int name) throws IOException;
    }

    private record Values(int on, int idle, int interval, int count, int userTimeout) {
        static Values in(View view) throws IOException {
            return new Values(
                    view.get(SOL_SOCKET, SO_KEEPALIVE),
                    view.get(IPPROTO_TCP, TCP_KEEPIDLE),
                    view.get(IPPROTO_TCP, TCP_KEEPINTVL),
                    view.get(IPPROTO_TCP, TCP_KEEPCNT),
                    view.get(IPPROTO_TCP, TCP_USER_TIMEOUT));
        }

        void setOn(SocketOptions target) throws IOException {
            target.set(SOL_SOCKET, SO_KEEPALIVE, on);
            target.set(IPPROTO_TCP, TCP_KEEPIDLE, idle);
            target.set(IPPROTO_TCP, TCP_KEEPINTVL, interval);
            target.set(IPPROTO_TCP, TCP_KEEPCNT, count);
            target.set(IPPROTO_TCP, TCP_USER_TIMEOUT, userTimeout);
        }

        int secondsToGiveUp() {
            return idle + interval * count;
        }
    }

    @BeforeEach
    void open() throws IOException {
        Linux.probe();
        socket = InetSocket.openTcp(false);
        options = socket.options();
    }

    @AfterEach
    void close() {
        socket.close();
    }

    private Values inKernel() throws IOException {
        return Values.in((level, name) -> SocketOptions.get(socket.fd(), level, name));
    }

    @ParameterizedTest(name = "set before the probes start: {0}")
    @ValueSource(booleans = {true, false})
    void theApplicationKeepsItsValuesAndCannotStopTheProbes(boolean before) throws IOException {
        Values own = new Values(0, 600, 60, 1, 0);
        if (!before) {
            options.startProbing();
        }
        own.setOn(options);
        options.startProbing();

        assertThat(Values.in(options::get)).isEqualTo(own);
        Values kernel = inKernel();
        assertThat(kernel.on).isOne();
        assertThat(kernel.idle + 3 * kernel.interval).isLessThan(NAT_SECONDS);
        assertThat(kernel.secondsToGiveUp()).isBetween(14 * 60, 16 * 60);

        options.restore();
        assertThat(inKernel()).isEqualTo(own);
    }

    @ParameterizedTest
    @CsvSource({"5, 1, 2", "60, 10, 3", "5, 75, 9", "300, 30, 1"})
    void aDeadPeerIsGivenUpWhenTheApplicationAsked(int idle, int interval, int count) throws IOException {
        Values own = new Values(1, idle, interval, count, 0);
        own.setOn(options);
        options.startProbing();

        Values kernel = inKernel();
        assertThat(kernel.idle + 3 * kernel.interval).isLessThan(NAT_SECONDS);
        assertThat(kernel.secondsToGiveUp() - own.secondsToGiveUp()).isBetween(0, kernel.interval - 1);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 1000, 3000, 4500, 20_000, 25_000, 600_000})
    void theUserTimeoutHasRoomForASecondProbe(int millis) throws IOException {
        options.startProbing();
        options.set(IPPROTO_TCP, TCP_USER_TIMEOUT, millis);

        Values kernel = inKernel();
        assertThat(kernel.userTimeout).isEqualTo(Math.max(3000, millis));
        assertThat(1000 * (kernel.idle + kernel.interval + 1)).isLessThanOrEqualTo(kernel.userTimeout);
        assertThat(options.get(IPPROTO_TCP, TCP_USER_TIMEOUT)).isEqualTo(millis);
    }

    @Test
    void aSuspendedUserTimeoutStaysOffAndStartsNoProbes() throws IOException {
        options.setUserTimeoutSuspended(true);
        options.set(IPPROTO_TCP, TCP_USER_TIMEOUT, 300);
        assertThat(inKernel().userTimeout).isZero();
        assertThat(inKernel().on).isZero();
        assertThat(options.get(IPPROTO_TCP, TCP_USER_TIMEOUT)).isEqualTo(300);

        options.setUserTimeoutSuspended(false);
        assertThat(inKernel().userTimeout).isEqualTo(300);
    }

    @Test
    void rawOptionsAreTheApplicationsToo() throws IOException {
        options.startProbing();
        ByteBuffer value = ByteBuffer.allocate(Integer.BYTES).order(ByteOrder.nativeOrder());
        options.setBytes(IPPROTO_TCP, TCP_KEEPIDLE, value.putInt(0, 1234));

        assertThat(value.hasRemaining()).isFalse();
        assertThat(options.getBytes(IPPROTO_TCP, TCP_KEEPIDLE, Integer.BYTES)).isEqualTo(value.flip());
        assertThat(inKernel().idle).isLessThan(NAT_SECONDS);
    }

    @ParameterizedTest
    @CsvSource({"4, 0", "4, 32768", "5, 0", "5, 32768", "6, 0", "6, 128", "18, -1"})
    void whatTheKernelRefusesIsStillRefused(int name, int value) throws IOException {
        for (int round = 0; round < 2; round++) {
            assertThatIOException()
                    .isThrownBy(() -> options.set(IPPROTO_TCP, name, value))
                    .matches(e -> ErrnoException.is(e, ErrnoException.EINVAL));
            options.startProbing();
        }
    }
}
