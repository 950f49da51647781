package io.nettysmc.engine.monitor;

import io.nettysmc.engine.rendezvous.Endpoints;
import io.nettysmc.engine.settings.ProcessSettings;
import io.nettysmc.engine.settings.Setting;
import io.nettysmc.engine.settings.SettingValues;
import io.nettysmc.engine.settings.Settings;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.status.RingUse;
import io.nettysmc.engine.status.Traffic;
import io.nettysmc.engine.upgrade.Budget;
import io.nettysmc.engine.upgrade.ConnectionView;
import io.nettysmc.engine.upgrade.UpgradeHost;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Makes a {@link StatusReport}, or its parts. It asks no loop for anything, so a loop that is stuck delays nothing. */
record Reporter(Monitor monitor) implements StatusMXBean {
    /** {@code pid} is this process's, as the command sees it. */
    StatusReport report(long pid) {
        String whyOff = monitor.whyOff(); // This comes first, since an agent may read its settings for it.
        ProcessSettings settings = monitor.controls.settings();
        String file = settings.file();
        AgentState agent = monitor.agent();
        Census census = new Census();
        return new StatusReport(
                pid,
                program(),
                Version.text(),
                isSwitchedOff(),
                whyOff,
                file == null
                        ? null
                        : new StatusReport.SettingsFile(file, settings.problem(), settings.awaitingRestart()),
                agent == null ? null : new StatusReport.Agent(census.countListeners(), census.countDatagramSockets()),
                census.withPeersNamed(
                        agent == null ? getConnections() : census.withOthers(getConnections(), agent, whyOff)),
                getPeers(),
                getGroups(),
                getTotals());
    }

    /** The arguments are left out, since they may be secret. */
    static String program() {
        return System.getProperty("sun.java.command", "").split(" ", 2)[0];
    }

    @Override
    public boolean isSwitchedOff() {
        return monitor.controls.isSwitchedOff();
    }

    @Override
    public Map<String, Long> getTotals() {
        return monitor.totals.byName();
    }

    @Override
    public Map<String, Double> getCounters() {
        return Prometheus.byName(monitor.meters(), type -> type != Meter.Type.GAUGE);
    }

    @Override
    public Map<String, Double> getGauges() {
        return Prometheus.byName(monitor.meters(), type -> type == Meter.Type.GAUGE);
    }

    @Override
    public List<StatusReport.Connection> getConnections() {
        return monitor.loops().keySet().stream()
                .flatMap(loop -> loop.connections().stream())
                .map(Reporter::connection)
                .toList();
    }

    @Override
    public List<StatusReport.Group> getGroups() {
        List<Budget> ofLoops =
                monitor.loops().keySet().stream().map(UpgradeHost::budget).toList();
        SettingValues rules = monitor.controls.settings().values();
        List<StatusReport.Group> groups = new ArrayList<>();
        monitor.groups()
                .forEach((budget, values) ->
                        groups.add(group(budget, Collections.frequency(ofLoops, budget), values.withRulesOf(rules))));
        return groups;
    }

    private static StatusReport.Connection connection(ConnectionView view) {
        Refusal why = view.status().refusal();
        Traffic traffic = view.traffic();
        RingUse rings = view.rings();
        return new StatusReport.Connection(
                Endpoints.describe(view.endpoints().local()),
                Endpoints.describe(view.endpoints().remote()),
                view.status().path().name(),
                why == null ? null : why.reason().name(),
                why == null ? null : why.sentence(),
                view.required(),
                traffic.tcpBytesRead(),
                traffic.tcpBytesWritten(),
                Math.max(0, traffic.bytesRead() - traffic.tcpBytesRead()),
                Math.max(0, traffic.bytesWritten() - traffic.tcpBytesWritten()),
                rings.receiveUsed(),
                rings.receiveSize(),
                rings.sendUsed(),
                rings.sendSize());
    }

    @Override
    public List<StatusReport.Peer> getPeers() {
        Map<String, Long> links = new TreeMap<>();
        Map<String, Long> memory = new HashMap<>();
        for (Budget budget : monitor.groups().keySet()) {
            Budget.Use use = budget.use();
            use.linksByPeer().forEach((peer, count) -> links.merge(nameOf(peer), count, Long::sum));
            use.memoryByPeer().forEach((peer, bytes) -> memory.merge(nameOf(peer), bytes, Long::sum));
        }
        memory.keySet().forEach(name -> links.putIfAbsent(name, 0L));
        List<StatusReport.Peer> peers = new ArrayList<>();
        links.forEach((name, count) -> peers.add(new StatusReport.Peer(name, count, memory.getOrDefault(name, 0L))));
        return peers;
    }

    private static String nameOf(Object peer) {
        return peer instanceof InetAddress address ? address.getHostAddress() : "uid " + peer;
    }

    private static StatusReport.Group group(Budget budget, int loops, SettingValues values) {
        Map<String, String> given = new LinkedHashMap<>();
        for (Setting<?> setting : Settings.ALL) {
            if (values.given(setting) != null) {
                given.put(setting.name, values.show(setting));
            }
        }
        Budget.Use use = budget.use();
        return new StatusReport.Group(
                loops,
                use.memory(),
                use.pooledMemory(),
                budget.limits().memoryBudget(),
                use.shared(),
                use.links(),
                budget.limits().maxLinks(),
                use.pendingUpgrades(),
                given);
    }
}
