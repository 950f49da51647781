package io.nettysmc.engine.simulation;

import static io.nettysmc.engine.simulation.World.check;

import io.nettysmc.engine.settings.Limits;
import io.nettysmc.engine.settings.SocketSettings;
import io.nettysmc.engine.status.Counter;
import io.nettysmc.engine.status.Reason;
import java.util.List;

/** A fabric in which all is real from {@link Upgrade} down to the fabric's links. Only the rendezvous is not. */
abstract class RealFabric implements ScenarioFabric {
    final World world;
    final List<Host> hosts;

    RealFabric(World world, Host client, Host server) {
        this.world = world;
        this.hosts = List.of(client, server);
    }

    abstract Upgrades upgradesOf(Host host);

    /** Gives a connection settings of its own. */
    void configure(Host host) {
        SocketSettings settings = host.connection.settings();
        settings.upgradeThreshold = world.pick(0, 0, 0, 0, 1);
        settings.sendBufferSize = world.pick(0, 0, 2 * Limits.MIN_RING_SIZE);
        settings.receiveBufferSize = world.pick(0, 0, 2 * Limits.MIN_RING_SIZE);
    }

    /** Traffic brings handshakes by itself. */
    @Override
    public void request() {}

    @Override
    public void leave(Host host) {
        upgradesOf(host).changeLoops(host);
    }

    @Override
    public void pass(Host host) {
        host.passing.begin(upgradesOf(host).of(host));
    }

    @Override
    public boolean isEstablished() {
        return hosts.stream().noneMatch(host -> upgradesOf(host).of(host).isAwaited());
    }

    @Override
    public boolean hasLinkFailed() {
        return hosts.stream()
                .anyMatch(host -> host.gaveUp()
                        || host.machine.loop.counters().get(Counter.LINK_FAILURES) > 0
                        || world.hasThrown);
    }

    @Override
    public void checkAtRest() {
        for (Host host : hosts) {
            check(host.machine.loop.counters().get(Reason.PROTOCOL_ERROR) == 0, "an honest peer was accused");
        }
    }
}
