package io.nettysmc.testsuite.rdma;

import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.testsuite.support.MockTokens;
import java.io.IOException;
import java.net.PortUnreachableException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.util.concurrent.Callable;

/** A UDP socket with the addresses of one end of a TCP connection, on which {@link MockTokens} talk. */
final class MockSideChannel implements AutoCloseable {
    final MockTokens tokens;
    private final DatagramChannel udp = DatagramChannel.open();

    MockSideChannel(Socket tcp, MockTokens tokens) throws IOException {
        this.tokens = tokens;
        udp.bind(tcp.getLocalSocketAddress())
                .connect(tcp.getRemoteSocketAddress())
                .configureBlocking(false);
    }

    /** Sends the whole state, and takes what has come. */
    void talk(int version) throws IOException {
        try {
            udp.write(ByteBuffer.wrap(tokens.message(version)));
            for (ByteBuffer heard; udp.read(heard = ByteBuffer.allocate(MockTokens.MESSAGE)) > 0; ) {
                tokens.hear(heard.array());
            }
        } catch (PortUnreachableException ignored) {
            // The other end is not there yet, or no longer.
        }
    }

    void talkUntil(Callable<Boolean> condition) {
        eventually(() -> {
            talk(MockTokens.VERSION);
            assertThat(condition.call()).isTrue();
        });
    }

    @Override
    public void close() throws IOException {
        udp.close();
    }
}
