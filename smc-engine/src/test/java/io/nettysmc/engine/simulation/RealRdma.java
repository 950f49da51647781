package io.nettysmc.engine.simulation;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The real fabric, on simulated adapters. In some worlds their calls fail now and then. */
final class RealRdma extends RealFabric {
    private final Map<Host, RdmaMachine> machines = new HashMap<>();
    private final List<SimulatedEndpoint> network = new ArrayList<>();

    RealRdma(World world, Host client, Host server) {
        super(world, client, server);
        int ports = world.pick(1, 2, 2);
        int faultOdds = world.pick(30, 300, Integer.MAX_VALUE, Integer.MAX_VALUE);
        world.hasFaults = faultOdds != Integer.MAX_VALUE;
        for (Host host : hosts) {
            SimulatedAdapters adapters =
                    new SimulatedAdapters(world, host.machine, network, machines.size() + 1, ports, faultOdds);
            machines.put(host, new RdmaMachine(world, host.machine, adapters));
            configure(host);
        }
        machines.get(client).connect(client, machines.get(server), server);
    }

    @Override
    Upgrades upgradesOf(Host host) {
        return machines.get(host).upgrades;
    }

    @Override
    public void breakLink(Host host) {
        List<SimulatedEndpoint> open = machines.get(host).adapters.openEndpoints();
        if (open.isEmpty()) {
            return;
        }
        world.hasBrokenLink = true;
        // The oldest is the one in use.
        SimulatedEndpoint endpoint = world.oneIn(4) ? world.pick(open) : open.get(0);
        if (world.oneIn(2)) {
            endpoint.cutPath();
        } else {
            endpoint.loseDevice();
        }
    }

    @Override
    public void onDeath(Host host) {
        machines.get(host).adapters.die();
    }

    @Override
    public boolean isHalfDown() {
        return network.stream().anyMatch(SimulatedEndpoint::isUnaware);
    }

    @Override
    public void finish() {
        hosts.forEach(host -> machines.get(host).finish());
    }
}
