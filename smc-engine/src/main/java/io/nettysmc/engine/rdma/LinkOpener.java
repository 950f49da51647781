package io.nettysmc.engine.rdma;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.loop.FaultScope;
import io.nettysmc.engine.settings.RdmaSettings;
import io.nettysmc.engine.status.Log;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.upgrade.Lease;
import io.nettysmc.engine.verbs.Endpoint;
import io.nettysmc.engine.verbs.Port;
import io.nettysmc.engine.wire.LinkEnd;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Makes one link's resources and connects its queue pair, both off the loop. It owns them until they are connected. */
final class LinkOpener {
    /** Six retries, because Soft-RoCE takes seven as for ever. */
    private static final int RETRIES = 6;

    private static final int RNR_FOR_EVER = 7;

    private final RdmaFabric fabric;
    private final SetupThreads setup;
    private final InetAddress host;
    private final FaultScope scope;
    private final Consumer<Refusal> onFailure;
    /** The resources that wait to be connected. Null while another thread has them, and once handed over. */
    private @Nullable LinkResources opened;

    /** A connecting thread reads it too. */
    private volatile boolean cancelled;

    LinkOpener(RdmaFabric fabric, InetAddress host, FaultScope scope, Consumer<Refusal> onFailure) {
        this.host = host;
        this.scope = scope;
        this.setup = fabric.host.setup;
        this.fabric = fabric;
        this.onFailure = onFailure;
    }

    /** Starts to make the link's resources. {@code ringBytes} only serves to explain a failure. */
    void open(Port port, long ringBytes, Consumer<LinkResources> onOpened) throws Refusal {
        Lease lease = fabric.budget.takeLink(host);
        setup.run(() -> make(port, lease, ringBytes), reportTo(own -> deliver(own, onOpened, true)));
    }

    private SetupThreads.Report<LinkResources> reportTo(Consumer<LinkResources> onDone) {
        return new SetupThreads.Report<>(fabric.loop, scope, onDone, cause -> fail(Refusal.of(cause)), setup::close);
    }

    private LinkResources make(Port port, Lease lease, long ringBytes) throws IOException {
        try {
            return new LinkResources(fabric, port, lease);
        } catch (IOException e) {
            throw Refusals.explain(e, ringBytes);
        }
    }

    /** Hands the resources over to {@code onConnected}. A {@code spare} link is one that no connection waits for. */
    void connect(LinkEnd peer, boolean spare, Consumer<LinkResources> onConnected) {
        LinkResources own = requireNonNull(opened);
        opened = null;
        RdmaSettings settings = fabric.settings;
        Endpoint.Tuning tuning = new Endpoint.Tuning(
                RETRIES, RNR_FOR_EVER, settings.ackTimeoutExponent(), settings.trafficClass(), settings.serviceLevel());
        SetupThreads.Work<LinkResources> work = () -> {
            try {
                if (!cancelled) {
                    own.endpoint.connect(peer, own.psn, tuning);
                }
                return own;
            } catch (IOException | RuntimeException | Error e) {
                setup.close(own);
                throw Refusals.linkFailed(Log.describe(e));
            }
        };
        // A dead path holds up only its own host's links, and a spare link holds up no handshake.
        setup.connect(List.of(host, spare), work, reportTo(connected -> deliver(connected, onConnected, false)));
    }

    private void deliver(LinkResources own, Consumer<LinkResources> next, boolean keep) {
        if (cancelled) {
            setup.close(own);
        } else {
            opened = keep ? own : null;
            next.accept(own);
        }
    }

    private void fail(Refusal why) {
        if (!cancelled) {
            onFailure.accept(why);
        }
    }

    /** Frees what has not been handed over. No report follows. */
    void cancel() {
        cancelled = true;
        if (opened != null) {
            setup.close(opened);
            opened = null;
        }
    }
}
