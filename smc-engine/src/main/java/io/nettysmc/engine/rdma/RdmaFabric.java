package io.nettysmc.engine.rdma;

import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.status.Route;
import io.nettysmc.engine.upgrade.Budget;
import io.nettysmc.engine.upgrade.Endpoints;
import io.nettysmc.engine.upgrade.Fabric;
import io.nettysmc.engine.upgrade.Negotiator;
import io.nettysmc.engine.upgrade.Upgrade;
import io.nettysmc.engine.verbs.Port;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One loop's RDMA link groups. */
public final class RdmaFabric implements Fabric {
    private static final int FIRST_REGISTERED_PORT = 1024;
    private static final long FAREWELL_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    final Loop loop;
    final Budget budget;
    final RdmaSettings settings;

    private final Map<LinkGroup.Key, List<LinkGroup>> groups = new HashMap<>();

    private @Nullable ByteBuffer datagram;
    private byte @Nullable [] secret;
    private boolean everFounded;

    public RdmaFabric(Loop loop, Budget budget, RdmaSettings settings) {
        this.loop = loop;
        this.budget = budget;
        this.settings = settings;
    }

    @Override
    public Route route() {
        return Route.RDMA;
    }

    @Override
    public @Nullable Negotiator negotiator(Upgrade upgrade, @Nullable Negotiator previous) throws Refusal {
        if (previous instanceof RdmaNegotiator same) {
            same.moveTo(this);
            return same;
        }
        Endpoints ends = upgrade.endpoints();
        if (ends.remote().getAddress().isLoopbackAddress() || !PortFinder.hostHasDevices()) {
            return null;
        }
        int serverPort = (ends.client() ? ends.remote() : ends.local()).getPort();
        if (serverPort < FIRST_REGISTERED_PORT && !settings.wellKnownPorts()) {
            throw new Refusal(
                    Reason.NO_FABRIC,
                    "The server's port is below 1024, where a UDP service may listen too. Set rdmaOnWellKnownPorts.");
        }
        return new RdmaNegotiator(this, upgrade);
    }

    /** For side channels, within one call. */
    ByteBuffer datagram() {
        if (datagram == null) {
            datagram = ByteBuffer.allocateDirect(Greeting.SIZE + 1);
        }
        return datagram;
    }

    /**
     * This loop's name towards one host. A process that learns it by connecting from elsewhere cannot use it to slip a
     * connection into that host's groups.
     */
    long peerIdFor(InetAddress host) {
        if (secret == null) {
            secret = UUID.randomUUID().toString().getBytes(StandardCharsets.US_ASCII);
        }
        return ByteBuffer.wrap(Digests.sha256(secret, host.getAddress())).getLong();
    }

    @Nullable
    LinkGroup find(LinkGroup.Key key, Predicate<LinkGroup> fits) {
        return groups.getOrDefault(key, List.of()).stream()
                .filter(fits)
                .findFirst()
                .orElse(null);
    }

    LinkGroup found(LinkGroup.Key key, Port port, long ringBytes) throws Refusal {
        LinkGroup group = new LinkGroup(this, key, port, ringBytes);
        everFounded = true;
        groups.computeIfAbsent(key, absent -> new ArrayList<>()).add(group);
        return group;
    }

    void remove(LinkGroup group) {
        groups.computeIfPresent(group.key, (key, list) -> list.remove(group) && list.isEmpty() ? null : list);
    }

    @Override
    public boolean isBusy() {
        return !groups.isEmpty();
    }

    @Override
    public void close() {
        List<LinkGroup> all = groups.values().stream().flatMap(List::stream).toList();
        all.forEach(LinkGroup::delete);
        long deadline = loop.nanoTime() + FAREWELL_NANOS;
        for (LinkGroup group : all) {
            while (group.isStillDeleting() && loop.nanoTime() - deadline < 0) {
                LockSupport.parkNanos(50_000);
            }
            group.end(Refusals.GROUP_DELETED);
        }
        if (everFounded) {
            SetupThread.await();
        }
    }
}
