package io.nettysmc.metrics;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.BaseUnits;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.nettysmc.engine.ProcessState;
import io.nettysmc.engine.status.Counter;
import io.nettysmc.engine.status.Reason;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/**
 * The meters {@code netty.smc.*}, summed over all SMC event loops of this process: {@code new
 * SmcMetrics().bindTo(registry)}. They read counts that the loops keep anyway, and so add nothing to the data path.
 */
public final class SmcMetrics implements MeterBinder {
    private static final String PREFIX = "netty.smc.";

    /** Creates the binder. Its meters do not need it to stay reachable. */
    public SmcMetrics() {}

    @Override
    public void bindTo(MeterRegistry registry) {
        bindPath(registry, "tcp", Counter.OPEN_ON_TCP, Counter.TCP_BYTES_SENT, Counter.TCP_BYTES_RECEIVED);
        bindPath(
                registry,
                "shared_memory",
                Counter.OPEN_ON_SHARED_MEMORY,
                Counter.SHARED_MEMORY_BYTES_SENT,
                Counter.SHARED_MEMORY_BYTES_RECEIVED);
        bindPath(registry, "rdma", Counter.OPEN_ON_RDMA, Counter.RDMA_BYTES_SENT, Counter.RDMA_BYTES_RECEIVED);
        bindUpgrades(registry);
        bindResources(registry);
        bindSending(registry);
        bindRdma(registry);
        bindLoops(registry);
    }

    private static void bindPath(MeterRegistry registry, String path, Counter open, Counter sent, Counter received) {
        gauge("connections", open, "Open connections").tag("path", path).register(registry);
        counter("sent", sent, "Application bytes sent")
                .baseUnit(BaseUnits.BYTES)
                .tag("path", path)
                .register(registry);
        counter("received", received, "Application bytes received")
                .baseUnit(BaseUnits.BYTES)
                .tag("path", path)
                .register(registry);
    }

    private static void bindUpgrades(MeterRegistry registry) {
        FunctionTimer.builder(
                        PREFIX + "upgrades",
                        Counter.UPGRADES,
                        ProcessState.CURRENT.totals::get,
                        upgrades -> ProcessState.CURRENT.totals.get(Counter.UPGRADE_NANOS),
                        TimeUnit.NANOSECONDS)
                .description("Moves from TCP to a fabric")
                .register(registry);
        for (Reason reason : Reason.values()) {
            // Not having tried yet is a state, and never the outcome of an attempt.
            if (reason != Reason.NOT_YET) {
                FunctionCounter.builder(PREFIX + "fallbacks", reason, ProcessState.CURRENT.totals::get)
                        .description("Failed upgrades, and returns to TCP")
                        .tag("reason", reason.name().toLowerCase(Locale.ROOT))
                        .register(registry);
            }
        }
        counter("returns", Counter.RETURNS_TO_TCP, "Moves from a fabric back to TCP")
                .register(registry);
    }

    private static void bindResources(MeterRegistry registry) {
        String links = "Open links, each between a loop and one of a peer's";
        gauge("links", Counter.OPEN_SHARED_MEMORY_LINKS, links)
                .tag("path", "shared_memory")
                .register(registry);
        gauge("links", Counter.OPEN_RDMA_LINKS, links).tag("path", "rdma").register(registry);
        Gauge.builder(PREFIX + "memory.used", ProcessState.CURRENT.budget::totalMemoryUsed)
                .description("Ring memory in use")
                .baseUnit(BaseUnits.BYTES)
                .register(registry);
        Gauge.builder(PREFIX + "memory.max", ProcessState.CURRENT.budget::totalMemoryLimit)
                .description("The budget for ring memory")
                .baseUnit(BaseUnits.BYTES)
                .register(registry);
    }

    private static void bindSending(MeterRegistry registry) {
        counter("flushes", Counter.FLUSHES, "Flushes").register(registry);
        counter("flushes.autocorked", Counter.AUTOCORKED_FLUSHES, "Attempts to send that autocorking held back")
                .register(registry);
        counter("detours", Counter.DETOURS, "Times that bytes with no room in a ring went on by TCP")
                .register(registry);
        counter("replayed", Counter.REPLAYED_BYTES, "Bytes sent again, as their arrival was unconfirmed")
                .baseUnit(BaseUnits.BYTES)
                .register(registry);
        counter("window.updates", Counter.WINDOW_UPDATES, "Messages that only reported room in a ring")
                .register(registry);
        String waits = "Times that a sender had to wait";
        counter("waits", Counter.PEER_WINDOW_FULL, waits)
                .tag("resource", "peer_window")
                .register(registry);
        counter("waits", Counter.SNDBUF_FULL, waits)
                .tag("resource", "send_ring")
                .register(registry);
        counter("waits", Counter.SLOT_WAITS, waits).tag("resource", "slot").register(registry);
        counter("waits", Counter.CREDIT_WAITS, waits).tag("resource", "credit").register(registry);
    }

    private static void bindRdma(MeterRegistry registry) {
        counter("rdma.posts", Counter.RDMA_POSTS, "Calls that posted work to a send queue")
                .register(registry);
        counter("rdma.writes", Counter.RDMA_WRITES, "RDMA writes").register(registry);
        counter("rdma.cdcs", Counter.RDMA_CDCS, "Messages that carried a connection's cursors")
                .register(registry);
        counter("rdma.credit.messages", Counter.RDMA_CREDIT_MESSAGES, "Messages that only returned credits")
                .register(registry);
        counter("rdma.link.failures", Counter.LINK_FAILURES, "Links that failed")
                .register(registry);
        counter("rdma.failovers", Counter.FAILOVERS, "Times that connections moved to their second link")
                .register(registry);
    }

    private static void bindLoops(MeterRegistry registry) {
        counter("doorbells", Counter.DOORBELLS, "Wake-ups sent to a peer over shared memory")
                .register(registry);
        String spins = "Times that an idle loop polled before sleeping";
        counter("spins", Counter.SPIN_HITS, spins).tag("result", "hit").register(registry);
        counter("spins", Counter.SPIN_MISSES, spins).tag("result", "miss").register(registry);
        counter("sleeps", Counter.SLEEPS, "Times that a loop went to sleep").register(registry);
    }

    private static FunctionCounter.Builder<Counter> counter(String name, Counter source, String description) {
        return FunctionCounter.builder(PREFIX + name, source, ProcessState.CURRENT.totals::get)
                .description(description);
    }

    private static Gauge.Builder<Counter> gauge(String name, Counter source, String description) {
        return Gauge.builder(PREFIX + name, source, ProcessState.CURRENT.totals::get)
                .description(description);
    }
}
