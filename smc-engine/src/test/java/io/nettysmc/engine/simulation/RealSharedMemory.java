package io.nettysmc.engine.simulation;

import static io.nettysmc.engine.simulation.World.check;

import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.engine.rendezvous.Endpoints;
import io.nettysmc.engine.rendezvous.LocalPeer;
import io.nettysmc.engine.rendezvous.PeerProcess;
import io.nettysmc.engine.shm.ShmFabric;
import io.nettysmc.engine.upgrade.Pairing;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;

/**
 * The real fabric, with the kernel's Unix sockets and shared files. On one thread these are as repeatable as the rest.
 */
final class RealSharedMemory extends RealFabric {
    private final Map<Host, End> ends = new HashMap<>();

    RealSharedMemory(World world, Host client, Host server) throws IOException {
        super(world, client, server);
        for (Host host : hosts) {
            ends.put(host, new End(host));
        }
        world.step(
                this,
                "meet",
                () -> hosts.stream().allMatch(host -> ends.get(host).isWaiting()),
                this::meet);
    }

    private void meet() throws IOException {
        String name = "netty-smc-test/" + UUID.randomUUID();
        UnixSocket listener = UnixSocket.open();
        UnixSocket connecting = UnixSocket.open();
        check(listener.listen(name) && connecting.connect(name) == UnixSocket.Answer.CONNECTED, "no socket pair");
        ends.get(hosts.get(0)).met = connecting;
        ends.get(hosts.get(1)).met = listener.accept();
        listener.close();
    }

    @Override
    Upgrades upgradesOf(Host host) {
        return ends.get(host).upgrades;
    }

    @Override
    public void breakLink(Host host) {
        leave(host);
    }

    /** A dead process's descriptors close, and it writes nothing more to the shared files. */
    @Override
    public void onDeath(Host host) {
        host.onClosing.run();
        upgradesOf(host).closeLinks();
    }

    @Override
    public void finish() {
        for (Host host : hosts) {
            check(!upgradesOf(host).hasLinks(), host + " keeps an idle link");
            upgradesOf(host).closeLinks();
            upgradesOf(host).checkBudgetIsWhole();
        }
    }

    private final class End extends SimulatedRendezvous<LocalPeer> {
        final Upgrades upgrades;

        /** The socket to the peer, until this end has noticed it. */
        UnixSocket met;

        End(Host host) throws IOException {
            Machine machine = host.machine;
            machine.useKernel(new KernelEvents(world, machine));
            upgrades = new Upgrades(
                    world,
                    machine,
                    budget -> new Pairing<LocalPeer>(
                            (connection, addresses, told) -> create(told), new ShmFabric(machine.loop, budget)));
            configure(host);
            InetSocketAddress nowhere = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
            upgrades.start(host, new Endpoints(nowhere, nowhere, host.client));
            world.step(machine, "find the peer", () -> met != null, this::onMet);
        }

        boolean isWaiting() {
            return looking && met == null;
        }

        private void onMet() throws IOException {
            UnixSocket socket = met;
            met = null;
            looking = false;
            listener.onPeerProven(new LocalPeer(socket, PeerProcess.inThisNamespace(socket.peerCredentials())));
        }

        @Override
        public void cancel() {
            super.cancel();
            if (met != null) {
                met.close();
                met = null;
            }
        }
    }
}
