package io.nettysmc.engine.simulation;

import static io.nettysmc.engine.simulation.World.check;

import io.nettysmc.engine.rdma.RdmaFabric;
import io.nettysmc.engine.rdma.RdmaHost;
import io.nettysmc.engine.rendezvous.Endpoints;
import io.nettysmc.engine.rendezvous.StreamPeer;
import io.nettysmc.engine.settings.RdmaSettings;
import io.nettysmc.engine.settings.SettingValues;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.stream.Connection;
import io.nettysmc.engine.upgrade.Pairing;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;

/** A machine with simulated adapters and setup threads, on which the real RDMA fabric runs. */
final class RdmaMachine {
    final Machine machine;
    final SimulatedAdapters adapters;
    final Upgrades upgrades;
    final SimulatedThreads setupThread;
    final SimulatedThreads connectingThreads;
    final SimulatedThreads stoppingThreads;

    private final World world;
    private final Map<Connection, TokenEnd> ends = new HashMap<>();

    RdmaMachine(World world, Machine machine, SimulatedAdapters adapters) {
        this.world = world;
        this.machine = machine;
        this.adapters = adapters;
        setupThread = new SimulatedThreads(world, machine, "setup thread", true);
        connectingThreads = new SimulatedThreads(world, machine, "connecting thread", false);
        stoppingThreads = new SimulatedThreads(world, machine, "stopping thread", false);
        RdmaHost host = new RdmaHost(adapters, setupThread, connectingThreads, stoppingThreads);
        upgrades = new Upgrades(
                world,
                machine,
                budget -> new Pairing<StreamPeer>(
                        (connection, addresses, told) -> ends.get(connection).create(told),
                        new RdmaFabric(machine.loop, budget, RdmaSettings.of(SettingValues.DEFAULTS), host)));
    }

    /**
     * Starts the upgrades of a connection from {@code client}, on this machine, to {@code server}, on {@code other}.
     */
    void connect(Host client, RdmaMachine other, Host server) {
        TokenEnd near = start(client, other);
        TokenEnd far = other.start(server, this);
        world.step(
                "side channel",
                "place tokens",
                () -> near.isWaiting() && far.isWaiting() && !world.isPreempting(),
                () -> {
                    Token.placeBoth(world, client, server);
                    near.onHeard();
                    far.onHeard();
                });
    }

    private TokenEnd start(Host host, RdmaMachine other) {
        TokenEnd end = new TokenEnd(host, other.adapters.address());
        ends.put(host.connection, end);
        upgrades.start(
                host,
                new Endpoints(
                        new InetSocketAddress(adapters.address(), 0),
                        new InetSocketAddress(other.adapters.address(), 0),
                        host.client));
        return end;
    }

    void finish() {
        check(machine.dead || !upgrades.hasLinks(), machine + " keeps an idle link");
        adapters.die();
        connectingThreads.runAtOnce();
        stoppingThreads.runAtOnce();
        setupThread.runAtOnce();
        machine.endTasks();
        upgrades.closeLinks();
        check(adapters.openEndpoints().isEmpty(), machine + " leaks a queue pair");
        upgrades.checkBudgetIsWhole();
    }

    /** Like the real rendezvous, it reports a peer once the tokens have passed, and at once in every later attempt. */
    private static final class TokenEnd extends SimulatedRendezvous<StreamPeer> {
        private final Host host;
        private final InetAddress peer;
        private boolean heard;
        private boolean reportDue;

        TokenEnd(Host host, InetAddress peer) {
            this.host = host;
            this.peer = peer;
        }

        boolean isWaiting() {
            return looking
                    && !heard
                    && host.isOpen()
                    && !host.connection.tcpPath().output().isFinished();
        }

        void onHeard() throws Refusal {
            heard = true;
            listener.onPeerFound();
        }

        @Override
        public void start(boolean required) throws IOException {
            super.start(required);
            reportDue = true;
            onWoken();
        }

        @Override
        public void onWoken() throws IOException {
            if (attached
                    && reportDue
                    && host.connection.tcpPath().output().carriesControl()
                    && host.connection.tcpPath().input().isFramed()) {
                reportDue = false;
                listener.onPeerProven(new StreamPeer(peer));
            }
        }
    }
}
