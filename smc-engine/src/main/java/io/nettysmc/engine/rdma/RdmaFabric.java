package io.nettysmc.engine.rdma;

import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.rendezvous.Secrets;
import io.nettysmc.engine.rendezvous.StreamPeer;
import io.nettysmc.engine.settings.RdmaSettings;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.status.StreamPath;
import io.nettysmc.engine.upgrade.Budget;
import io.nettysmc.engine.upgrade.Fabric;
import io.nettysmc.engine.upgrade.Negotiation;
import io.nettysmc.engine.upgrade.Negotiator;
import io.nettysmc.engine.verbs.CompletionEvents;
import io.nettysmc.engine.verbs.Port;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One loop's RDMA link groups. */
public final class RdmaFabric implements Fabric<StreamPeer> {

    private static final long CLOSE_TIMEOUT_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    final Loop loop;
    final Budget budget;
    final RdmaSettings settings;
    final RdmaHost host;

    private final Map<LinkGroup.Key, List<LinkGroup>> groups = new HashMap<>();

    private final Map<CompletionEvents, CompletionWatch> watches = new HashMap<>();
    private @Nullable UUID secret;
    private boolean everCreated;

    public RdmaFabric(Loop loop, Budget budget, RdmaSettings settings, RdmaHost host) {
        this.loop = loop;
        this.budget = budget;
        this.settings = settings;
        this.host = host;
    }

    @Override
    public StreamPath path() {
        return StreamPath.RDMA;
    }

    @Override
    public boolean isPresent() {
        return host.hasAdapters();
    }

    @Override
    public Negotiator<StreamPeer> newNegotiator(Negotiation negotiation) {
        return new RdmaNegotiator(this, negotiation);
    }

    /**
     * This loop's name towards one host. A process that learns it by connecting from elsewhere cannot use it to slip a
     * connection into that host's groups.
     */
    long peerIdFor(InetAddress peer) throws IOException {
        if (secret == null) {
            secret = Secrets.random();
        }
        ByteBuffer address = ByteBuffer.wrap(Arrays.copyOf(peer.getAddress(), 2 * Long.BYTES));
        return Secrets.hash(secret, new UUID(address.getLong(), address.getLong()))
                .getMostSignificantBits();
    }

    @Nullable
    LinkGroup find(LinkGroup.Key key, Predicate<LinkGroup> fits) {
        return groups.getOrDefault(key, List.of()).stream()
                .filter(fits)
                .findFirst()
                .orElse(null);
    }

    LinkGroup create(LinkGroup.Key key, Port port, long ringBytes) throws Refusal {
        LinkGroup group = new LinkGroup(this, key, port, ringBytes);
        everCreated = true;
        groups.computeIfAbsent(key, absent -> new ArrayList<>()).add(group);
        return group;
    }

    void remove(LinkGroup group) {
        groups.computeIfPresent(group.key, (key, list) -> list.remove(group) && list.isEmpty() ? null : list);
    }

    CompletionWatch watch(Link link) throws IOException {
        CompletionWatch watch =
                watches.computeIfAbsent(link.completions.events(), events -> new CompletionWatch(loop, events));
        watch.add(link);
        return watch;
    }

    /** Stops watching the link's completions. It is safe to call again. */
    void unwatch(Link link) {
        CompletionWatch watch = watches.get(link.completions.events());
        if (watch != null && watch.remove(link)) {
            watches.remove(link.completions.events());
        }
    }

    @Override
    public boolean isBusy() {
        return !groups.isEmpty();
    }

    @Override
    public void close() {
        List<LinkGroup> all = groups.values().stream().flatMap(List::stream).toList();
        all.forEach(LinkGroup::delete);
        long deadline = loop.nanoTime() + CLOSE_TIMEOUT_NANOS;
        for (LinkGroup group : all) {
            while (group.isStillDeleting() && loop.nanoTime() - deadline < 0) {
                LockSupport.parkNanos(50_000);
            }
            group.abort(Refusals.GROUP_DELETED);
        }
        if (everCreated) {
            host.setup.await();
        }
    }
}
