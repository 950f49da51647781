package io.nettysmc.engine.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.engine.linux.Linux;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.Loops;
import io.nettysmc.engine.rendezvous.Endpoints;
import io.nettysmc.engine.settings.Limits;
import io.nettysmc.engine.settings.SettingValues;
import io.nettysmc.engine.settings.SocketSettings;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.status.Status;
import io.nettysmc.engine.stream.Connection;
import io.nettysmc.engine.stream.TcpSocket;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import org.junit.jupiter.api.Test;

/** An upgrade whose connection leaves its loop. */
class UpgradeTest {
    private static final InetSocketAddress ADDRESS = new InetSocketAddress(InetAddress.getLoopbackAddress(), 1);
    private static final Endpoints ENDS = new Endpoints(ADDRESS, ADDRESS, true);

    private final Loop loop = Loops.strict(Loops.DEAF, () -> 0);

    /** The stream may tell it at any time that it is plain for good, since the peer decides that. */
    @Test
    void staysStoppedWhateverTheStreamTellsIt() {
        Upgrade upgrade = upgradeOf(0);
        upgrade.start(newHost(), ENDS);
        upgrade.suspend(() -> {});

        upgrade.onPlainForGood(new Refusal(Reason.DISABLED, "The peer has passed its descriptor."));

        assertThat(upgrade.isStopped()).isTrue();
        assertThat(upgrade.status()).isEqualTo(Status.NOT_YET);
        assertThat(loop.work().hasTimers()).isFalse();
    }

    /** A high number shows a shortage only at the moment at which it was given out. */
    @Test
    void countsItsDescriptorAsNewOnlyOnItsFirstLoop() throws IOException {
        Upgrade upgrade = upgradeOf((int) Linux.descriptorLimit() - 1);
        UpgradeHost first = newHost();
        UpgradeHost second = newHost();

        upgrade.start(first, ENDS);
        upgrade.suspend(() -> {});
        upgrade.start(second, ENDS);

        assertThat(first.budget.process.descriptors.areExhausted()).isTrue();
        assertThat(second.budget.process.descriptors.areExhausted()).isFalse();
    }

    /** Each has a count of descriptors of its own. */
    private UpgradeHost newHost() {
        return new UpgradeHost(loop, new Budget(Limits.of(SettingValues.DEFAULTS)), List.of(), () -> 0);
    }

    private static Upgrade upgradeOf(int fd) {
        TcpSocket socket = (TcpSocket) Proxy.newProxyInstance(
                TcpSocket.class.getClassLoader(), new Class<?>[] {TcpSocket.class}, (proxy, method, arguments) -> fd);
        return new Upgrade(new Connection(socket, new SocketSettings(), Loops.NOBODY, () -> {}), null);
    }
}
