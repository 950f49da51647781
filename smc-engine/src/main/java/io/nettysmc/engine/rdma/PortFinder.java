package io.nettysmc.engine.rdma;

import io.nettysmc.engine.loop.FaultScope;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.rendezvous.Endpoints;
import io.nettysmc.engine.settings.PortSelector;
import io.nettysmc.engine.settings.RdmaSettings;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.verbs.Adapters;
import io.nettysmc.engine.verbs.Port;
import io.nettysmc.engine.verbs.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Finds the RDMA port for a connection. The host's ports are listed off the loop, and the list is kept for a while. */
final class PortFinder {
    private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(2);

    private record Listing(Ports ports, long time) {}

    private final Adapters adapters;
    private final SetupThreads setup;
    private volatile @Nullable Listing latest;

    PortFinder(Adapters adapters, SetupThreads setup) {
        this.adapters = adapters;
        this.setup = setup;
    }

    /** Chooses the port for a connection. The outcome is reported on {@code loop}, perhaps within this call. */
    void find(
            Loop loop,
            FaultScope scope,
            RdmaSettings settings,
            Endpoints ends,
            Consumer<Port> onFound,
            Consumer<IOException> onFailure) {
        Consumer<Ports> choose = ports -> {
            Port port;
            try {
                port = choose(ports, settings, ends);
            } catch (Refusal e) {
                onFailure.accept(e);
                return;
            }
            onFound.accept(port);
        };
        withPorts(loop, scope, choose, onFailure);
    }

    /** Reports, perhaps at once, the ports that could carry a second link beside one on {@code taken}. */
    void findOthers(Loop loop, FaultScope scope, RdmaSettings settings, Port taken, Consumer<List<Port>> onFound) {
        withPorts(
                loop,
                scope,
                ports -> onFound.accept(ports.besides(taken, settings.port())),
                cause -> onFound.accept(List.of()));
    }

    private void withPorts(Loop loop, FaultScope scope, Consumer<Ports> user, Consumer<IOException> onFailure) {
        Ports known = fresh(loop);
        if (known != null) {
            user.accept(known);
        } else {
            setup.run(() -> list(loop), new SetupThreads.Report<>(loop, scope, user, onFailure, ports -> {}));
        }
    }

    private @Nullable Ports fresh(Loop loop) {
        Listing listing = latest;
        return listing != null && loop.nanoTime() - listing.time < FRESH_NANOS ? listing.ports : null;
    }

    private Ports list(Loop loop) throws IOException {
        Ports ports = fresh(loop);
        if (ports == null) {
            ports = adapters.listPorts();
            latest = new Listing(ports, loop.nanoTime());
        }
        return ports;
    }

    private static Port choose(Ports ports, RdmaSettings settings, Endpoints ends) throws Refusal {
        InetAddress local = ends.local().getAddress();
        PortSelector selector = settings.port();
        Port port = selector == null ? ports.forAddress(local) : ports.select(selector, local);
        String obstacle = ports.obstacle();
        if (port == null && obstacle != null) {
            throw new Refusal(selector == null ? Reason.NO_FABRIC : Reason.RDMA_UNAVAILABLE, obstacle);
        }
        if (port == null && selector != null) {
            throw new Refusal(
                    Reason.RDMA_UNAVAILABLE,
                    "rdmaPort is " + selector + ", which is no RDMA port here. These are: "
                            + ports.all().stream().map(Port::describe).toList() + '.');
        }
        if (port == null) {
            throw new Refusal(
                    Reason.NO_FABRIC, "No RDMA port has the connection's local address. Set rdmaPort to name one.");
        }
        if (!settings.mayHaveRdma(port.subnet(), local, ends.remote().getAddress())) {
            throw new Refusal(
                    Reason.NO_FABRIC,
                    "The peer is outside the subnet of " + port.name()
                            + ". If RDMA reaches it, add it to rdmaPrefixes.");
        }
        if (!port.isActive()) {
            throw new Refusal(Reason.LINK_FAILED, "The RDMA port " + port.name() + " is down.");
        }
        return port;
    }
}
