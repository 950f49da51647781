package io.nettysmc.engine.simulation;

import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.settings.Prefix;
import io.nettysmc.engine.verbs.Adapters;
import io.nettysmc.engine.verbs.Endpoint;
import io.nettysmc.engine.verbs.MessageLayout;
import io.nettysmc.engine.verbs.Port;
import io.nettysmc.engine.verbs.Ports;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;

/** One machine's adapters. The n-th has the address 10.0.n.host, and reaches the n-th of every other machine. */
final class SimulatedAdapters implements Adapters {
    private static final int MTU_CODE = 3;

    final World world;
    final Machine machine;
    final SimulatedEvents events;

    /** Every machine's endpoints. A queue pair's number is its place here, counted from 1. */
    final List<SimulatedEndpoint> network;

    /** What the process is told that it may lock. */
    long lockableBytes = Long.MAX_VALUE;

    /** A larger region is refused. */
    int largestRegion = Integer.MAX_VALUE;

    private final List<Port> ports = new ArrayList<>();
    private final int faultOdds;
    private final boolean throwsErrors;

    SimulatedAdapters(
            World world, Machine machine, List<SimulatedEndpoint> network, int host, int count, int faultOdds) {
        this.world = world;
        this.machine = machine;
        this.events = new SimulatedEvents(machine);
        this.network = network;
        this.faultOdds = faultOdds;
        this.throwsErrors = world.oneIn(4);
        for (int i = 0; i < count; i++) {
            try {
                InetAddress gid = InetAddress.getByAddress(new byte[] {10, 0, (byte) i, (byte) host});
                ports.add(new Port("sim" + i, 1, 0, 0, gid, host, "eth" + i, new Prefix(gid, 24), MTU_CODE, true));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    InetAddress address() {
        return ports.get(0).gid();
    }

    /** Fails one call in {@code faultOdds}, at random. */
    void mayFail(String call) throws IOException {
        if (world.oneIn(faultOdds)) {
            world.log(machine, "fault in " + call, 0);
            if (throwsErrors) {
                world.hasThrown = true;
                throw new World.InjectedError();
            }
            throw new IOException(call + " failed");
        }
    }

    @Override
    public boolean arePresent() {
        return true;
    }

    @Override
    public Ports listPorts() throws IOException {
        mayFail("listing");
        return new Ports(ports, List.of());
    }

    @Override
    public long lockableBytes() {
        return lockableBytes;
    }

    @Override
    public Endpoint open(Port port, Object loop, Memory messages, MessageLayout layout) throws IOException {
        mayFail("open");
        return new SimulatedEndpoint(this, messages, layout);
    }

    List<SimulatedEndpoint> openEndpoints() {
        return network.stream()
                .filter(endpoint -> endpoint.adapters == this && endpoint.isOpen())
                .toList();
    }

    void die() {
        openEndpoints().forEach(SimulatedEndpoint::toError);
    }
}
