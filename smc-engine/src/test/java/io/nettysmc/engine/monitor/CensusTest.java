package io.nettysmc.engine.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.engine.monitor.StatusReport.Connection;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import org.junit.jupiter.api.Test;

class CensusTest {
    @Test
    void aSocketThatHasClosedSinceTheKernelListedItIsLeftOut() throws IOException {
        try (ServerSocket server = new ServerSocket(0, 2, InetAddress.getLoopbackAddress());
                Socket open = connectTo(server)) {
            Socket closed = connectTo(server);
            Census census = new Census();
            closed.close();

            // This one is likely to get the same descriptor.
            try (Socket later = connectTo(server)) {
                assertThat(census.withOthers(List.of(), new BlindAgent(), null))
                        .extracting(Connection::localAddress)
                        .contains(localAddressOf(open))
                        .doesNotContain(localAddressOf(closed), localAddressOf(later));
            }
        }
    }

    private static Socket connectTo(ServerSocket server) throws IOException {
        return new Socket(server.getInetAddress(), server.getLocalPort());
    }

    private static String localAddressOf(Socket socket) {
        return "127.0.0.1:" + socket.getLocalPort();
    }

    /** An agent forgets a socket that closes, and this one never knew any. */
    private static final class BlindAgent implements AgentState {
        @Override
        public String whyOff() {
            return null;
        }

        @Override
        public PlainSocket describe(int fd) {
            return null;
        }

        @Override
        public String whyJdkIsNotHooked() {
            return null;
        }

        @Override
        public boolean hasAsynchronousChannels() {
            return false;
        }

        @Override
        public void updateTotals() {}
    }
}
