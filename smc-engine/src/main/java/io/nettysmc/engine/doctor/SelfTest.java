package io.nettysmc.engine.doctor;

import io.nettysmc.engine.settings.Mode;
import io.nettysmc.engine.settings.PortSelector;
import io.nettysmc.engine.settings.SettingSources;
import io.nettysmc.engine.settings.SettingValues;
import io.nettysmc.engine.settings.Settings;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.status.StreamPath;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An echo within this process, of more than a ring holds. The client requires the fabric, so no byte can take TCP. */
final class SelfTest {
    private static final Duration HANDSHAKE_TIMEOUT = Duration.ofSeconds(30);
    private static final Set<Reason> TURNED_AWAY = Set.of(Reason.PEER_DECLINED, Reason.PEER_CLOSED);

    private SelfTest() {}

    /** It takes that RDMA port, or shared memory for null, and throws unless all comes back intact. */
    static void run(InetAddress address, @Nullable String rdmaPort) throws IOException {
        Set<StreamPath> fabric = Set.of(rdmaPort == null ? StreamPath.SHARED_MEMORY : StreamPath.RDMA);
        SettingValues values = SettingSources.read()
                .with(Settings.RDMA_PORT, rdmaPort == null ? null : PortSelector.parse(rdmaPort))
                .with(Settings.HANDSHAKE_TIMEOUT, HANDSHAKE_TIMEOUT);
        try (EchoServer server = new EchoServer(values, address);
                TestLoop client = new TestLoop(values)) {
            InetSocketAddress bound = server.start(new InetSocketAddress(address, 0), fabric, HANDSHAKE_TIMEOUT);
            try {
                Echoes.connect(client, bound, Mode.REQUIRED, fabric, 0).repeat(Echoes.LARGEST, count -> false);
            } catch (Refusal e) {
                // A client that was turned away does not know why, but the server does.
                String theirs = TURNED_AWAY.contains(e.reason()) ? server.askWhy() : "";
                throw new IOException(theirs.isEmpty() ? EchoServer.describe(e) : theirs, e);
            }
        }
    }
}
