package io.nettysmc.engine.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.engine.linux.InetSocket;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.Loops;
import io.nettysmc.engine.rendezvous.DirectoryChannel;
import io.nettysmc.engine.rendezvous.Endpoints;
import io.nettysmc.engine.rendezvous.LocalPeer;
import io.nettysmc.engine.rendezvous.NamespaceChannel;
import io.nettysmc.engine.rendezvous.Rendezvous;
import io.nettysmc.engine.rendezvous.SharedDirectory;
import io.nettysmc.engine.rendezvous.Syn;
import io.nettysmc.engine.settings.Limits;
import io.nettysmc.engine.settings.SettingValues;
import io.nettysmc.engine.settings.SocketSettings;
import io.nettysmc.engine.shm.ShmFabric;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.stream.Connection;
import io.nettysmc.engine.stream.KernelTcpSocket;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A connection without traffic checks whether its peer is waiting, since the peer may require a fabric. */
class ProbeTest {
    private long now;
    private int numProbesOfTheNext;

    @Test
    void aPeerThatIsNotInTheDirectoryMayBeOnAnotherHost(@TempDir Path folder) throws IOException {
        probe((connection, ends, listener) ->
                DirectoryChannel.rendezvous(new SharedDirectory(folder), connection, ends, listener));
        assertThat(numProbesOfTheNext).isOne();
    }

    @Test
    void aPeerInThisNamespaceIsLookedForOnlyThere() throws IOException {
        probe(NamespaceChannel::rendezvous);
        assertThat(numProbesOfTheNext).isZero();
    }

    private void probe(Rendezvous.Factory<LocalPeer> first) throws IOException {
        Loop loop = Loops.strict(Loops.DEAF, () -> now);
        Budget budget = new Budget(Limits.of(SettingValues.DEFAULTS));
        ShmFabric fabric = new ShmFabric(loop, budget);
        Pairing<LocalPeer> next = new Pairing<>((connection, ends, listener) -> new Counting(), fabric);
        UpgradeHost host = new UpgradeHost(loop, budget, List.of(new Pairing<>(first, fabric), next), () -> 0);
        InetSocket socket = InetSocket.openTcp(false);
        Upgrade upgrade = new Upgrade(
                new Connection(new KernelTcpSocket(socket), new SocketSettings(), Loops.NOBODY, () -> {}), null);
        try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            InetSocketAddress address = (InetSocketAddress) listener.getLocalSocketAddress();
            Syn syn = new Syn();
            long markedAt = Syn.mark(socket.fd(), address.getAddress());
            socket.connect(address);
            syn.onConnected(socket.fd(), address.getAddress(), markedAt);
            upgrade.start(host, new Endpoints(address, address, true, syn));
            now += TimeUnit.MILLISECONDS.toNanos(30);
            loop.work().runTimers(now);
        } finally {
            upgrade.stop();
            host.close();
            socket.close();
        }
    }

    private final class Counting implements Rendezvous {
        @Override
        public void probe() {
            numProbesOfTheNext++;
        }

        @Override
        public void moveTo(Loop loop) {}

        @Override
        public void start(boolean required) {}

        @Override
        public void cancel() {}

        @Override
        public Refusal whyNotMet() {
            return null;
        }
    }
}
