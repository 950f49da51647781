package io.nettysmc.engine.monitor;

import io.nettysmc.engine.status.Counter;
import io.nettysmc.engine.status.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.LongSupplier;

/** The one definition of each {@link Meter}. */
final class Meters {
    private final Monitor monitor;
    private final List<Meter> all = new ArrayList<>();

    private Meters(Monitor monitor) {
        this.monitor = monitor;
    }

    static List<Meter> of(Monitor monitor) {
        Meters meters = new Meters(monitor);
        meters.addState();
        meters.addPath("tcp", Counter.OPEN_ON_TCP, Counter.TCP_BYTES_SENT, Counter.TCP_BYTES_RECEIVED);
        meters.addPath(
                "shared_memory",
                Counter.OPEN_ON_SHARED_MEMORY,
                Counter.SHARED_MEMORY_BYTES_SENT,
                Counter.SHARED_MEMORY_BYTES_RECEIVED);
        meters.addPath("rdma", Counter.OPEN_ON_RDMA, Counter.RDMA_BYTES_SENT, Counter.RDMA_BYTES_RECEIVED);
        meters.addUpgrades();
        meters.addResources();
        meters.addSending();
        meters.addRdma();
        meters.addLoops();
        return meters.all;
    }

    private void addState() {
        all.add(gauge("enabled", "1 while upgrades are allowed", () -> monitor.whyOff() == null ? 1 : 0));
        all.add(gauge(
                "settings.refused",
                "1 while the settings file cannot be used as it stands",
                () -> monitor.controls.settings().problem() == null ? 0 : 1));
    }

    private void addPath(String path, Counter open, Counter sent, Counter received) {
        all.add(gauge("connections", "Open connections", total(open)).tagged("path", path));
        all.add(counter("sent", "Application bytes sent", sent).inBytes().tagged("path", path));
        all.add(counter("received", "Application bytes received", received)
                .inBytes()
                .tagged("path", path));
    }

    private void addUpgrades() {
        all.add(Meter.of(Meter.Type.TIMER, "upgrades", "Moves from TCP to a fabric", total(Counter.UPGRADES))
                .lasting(total(Counter.UPGRADE_NANOS)));
        for (Reason reason : Reason.values()) {
            // Not having tried yet is a state, and never the outcome of an attempt.
            if (reason != Reason.NOT_YET) {
                LongSupplier count = () -> monitor.totals.get(reason);
                all.add(Meter.of(Meter.Type.COUNTER, "fallbacks", "Failed upgrades, and returns to TCP", count)
                        .tagged("reason", reason.name().toLowerCase(Locale.ROOT)));
            }
        }
        all.add(counter("returns", "Moves from a fabric back to TCP", Counter.RETURNS_TO_TCP));
    }

    private void addResources() {
        String links = "Open links, each between a loop and one of a peer's";
        all.add(gauge("links", links, total(Counter.OPEN_SHARED_MEMORY_LINKS)).tagged("path", "shared_memory"));
        all.add(gauge("links", links, total(Counter.OPEN_RDMA_LINKS)).tagged("path", "rdma"));
        all.add(gauge("memory.used", "Ring memory in use", monitor.budget::totalMemoryUsed)
                .inBytes());
        all.add(gauge("memory.max", "The budget for ring memory", monitor.budget::totalMemoryLimit)
                .inBytes());
    }

    private void addSending() {
        all.add(counter("flushes", "Flushes", Counter.FLUSHES));
        all.add(counter("flushes.autocorked", "Flushes that autocorking held back", Counter.AUTOCORKED_FLUSHES));
        all.add(counter("detours", "Times that bytes with no room in a ring went on by TCP", Counter.DETOURS));
        all.add(counter("replayed", "Bytes sent again, as their arrival was unconfirmed", Counter.REPLAYED_BYTES)
                .inBytes());
        all.add(counter("window.updates", "Messages that only reported room in a ring", Counter.WINDOW_UPDATES));
        String waits = "Times that a sender had to wait";
        all.add(counter("waits", waits, Counter.PEER_WINDOW_FULL).tagged("resource", "peer_window"));
        all.add(counter("waits", waits, Counter.SNDBUF_FULL).tagged("resource", "send_ring"));
        all.add(counter("waits", waits, Counter.SLOT_WAITS).tagged("resource", "slot"));
        all.add(counter("waits", waits, Counter.CREDIT_WAITS).tagged("resource", "credit"));
    }

    private void addRdma() {
        all.add(counter("rdma.posts", "Calls that posted work to a send queue", Counter.RDMA_POSTS));
        all.add(counter("rdma.writes", "RDMA writes", Counter.RDMA_WRITES));
        all.add(counter("rdma.cdcs", "Messages that carried a connection's cursors", Counter.RDMA_CDCS));
        all.add(counter("rdma.credit.messages", "Messages that only returned credits", Counter.RDMA_CREDIT_MESSAGES));
        all.add(counter("rdma.link.failures", "Links that failed", Counter.LINK_FAILURES));
        all.add(counter("rdma.failovers", "Times that connections moved to their second link", Counter.FAILOVERS));
    }

    private void addLoops() {
        all.add(counter("doorbells", "Wake-ups sent to a peer over shared memory", Counter.DOORBELLS));
        String spins = "Times that an idle loop polled before sleeping";
        all.add(counter("spins", spins, Counter.SPIN_HITS).tagged("result", "hit"));
        all.add(counter("spins", spins, Counter.SPIN_MISSES).tagged("result", "miss"));
        all.add(counter("sleeps", "Times that a loop went to sleep", Counter.SLEEPS));
    }

    private Meter counter(String name, String description, Counter source) {
        return Meter.of(Meter.Type.COUNTER, name, description, total(source));
    }

    private static Meter gauge(String name, String description, LongSupplier value) {
        return Meter.of(Meter.Type.GAUGE, name, description, value);
    }

    private LongSupplier total(Counter source) {
        return () -> monitor.totals.get(source);
    }
}
