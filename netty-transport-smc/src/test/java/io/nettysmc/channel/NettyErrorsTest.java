package io.nettysmc.channel;

import static io.nettysmc.engine.linux.ErrnoException.EBADF;
import static io.nettysmc.engine.linux.ErrnoException.ECONNREFUSED;
import static io.nettysmc.engine.linux.ErrnoException.ECONNRESET;
import static io.nettysmc.engine.linux.ErrnoException.EHOSTUNREACH;
import static io.nettysmc.engine.linux.ErrnoException.ENETUNREACH;
import static io.nettysmc.engine.linux.ErrnoException.ENOTCONN;
import static io.nettysmc.engine.linux.ErrnoException.EPIPE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.nettysmc.engine.linux.ErrnoException;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import java.io.IOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.NotYetConnectedException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Errors have epoll's types and words even where, as in this module's tests, its library is absent. */
class NettyErrorsTest {
    static Stream<Arguments> errors() {
        return Stream.of(
                arguments("connect", ECONNREFUSED, ConnectException.class, "connect(..) failed with error(-111): "),
                arguments("connect", ENETUNREACH, NoRouteToHostException.class, ""),
                arguments("finishConnect", EHOSTUNREACH, NoRouteToHostException.class, ""),
                arguments("recv", ECONNRESET, IOException.class, "recvAddress(..) failed with error(-104): "),
                arguments("send", EPIPE, IOException.class, "sendAddress(..) failed with error(-32): "),
                arguments("writev", EPIPE, IOException.class, "writevAddresses(..) failed with error(-32): "),
                arguments("send", EBADF, ClosedChannelException.class, ""),
                arguments("shutdown", ENOTCONN, NotYetConnectedException.class, ""));
    }

    @ParameterizedTest
    @MethodSource("errors")
    void aFailedCall(String call, int errno, Class<?> type, String start) {
        ErrnoException error = new ErrnoException(call, errno);

        assertThat(NettyErrors.of(error))
                .isExactlyInstanceOf(type)
                .hasMessage(start.isEmpty() ? null : start + error.description());
    }

    @Test
    void aRefusalKeepsItsReasonAndItsSentence() {
        assertThat(NettyErrors.of(new Refusal(Reason.MEMORY_BUDGET, "Raise it.")))
                .hasMessage("MEMORY_BUDGET: Raise it.")
                .isInstanceOfSatisfying(
                        SmcException.class,
                        error -> assertThat(error.reason()).isEqualTo(FallbackReason.MEMORY_BUDGET));
    }

    @Test
    void anotherErrorPassesUnchanged() {
        IOException error = new IOException("Of a file region");

        assertThat(NettyErrors.of(error)).isSameAs(error);
        assertThat(NettyErrors.unchecked(error)).cause().isSameAs(error);
    }
}
