package io.nettysmc.doctor;

import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.FallbackReason;
import io.nettysmc.channel.SmcException;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.channel.UpgradeMode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An echo within this process, of more than a ring holds. The client requires the fabric, so no byte can take TCP. */
final class SelfTest {
    private static final Duration HANDSHAKE_TIMEOUT = Duration.ofSeconds(30);
    private static final Set<FallbackReason> TURNED_AWAY =
            Set.of(FallbackReason.PEER_DECLINED, FallbackReason.PEER_CLOSED);

    private SelfTest() {}

    static void run(InetAddress address, @Nullable String rdmaPort) throws IOException, InterruptedException {
        DataPath fabric = rdmaPort == null ? DataPath.SHARED_MEMORY : DataPath.RDMA;
        SmcIoHandlerConfig config =
                new SmcIoHandlerConfig().setRdmaPort(rdmaPort).setHandshakeTimeout(HANDSHAKE_TIMEOUT);
        try (EchoServer server = new EchoServer(config, address);
                EchoClient client = new EchoClient(config)) {
            InetSocketAddress bound = server.bind(new InetSocketAddress(address, 0), Set.of(fabric), HANDSHAKE_TIMEOUT);
            try {
                client.connect(bound, UpgradeMode.REQUIRED, Set.of(fabric), null)
                        .repeat(Echoes.LARGEST, count -> false);
            } catch (SmcException e) {
                // A client that was turned away does not know why, but the server does.
                String theirs = TURNED_AWAY.contains(e.reason()) ? server.askWhy() : "";
                throw theirs.isEmpty() ? e : new IOException(theirs, e);
            }
        }
    }
}
