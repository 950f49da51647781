package io.nettysmc.channel;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.SmcEngine;
import io.nettysmc.engine.settings.Setting;
import io.nettysmc.engine.settings.SettingSources;
import io.nettysmc.engine.settings.SettingValues;
import io.nettysmc.engine.settings.Settings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The settings that an event loop group's channels share. They are read once, by
 * {@link SmcIoHandler#newFactory(SmcIoHandlerConfig)}, and the limits hold for all loops made from that factory. Each
 * setter throws {@link IllegalArgumentException} for a value outside its range. What no setter gives comes from the
 * system property {@code io.nettysmc.NAME}, or else from the environment variable {@code IO_NETTYSMC_NAME}.
 */
public final class SmcIoHandlerConfig {
    private SettingValues values;

    /**
     * Creates the settings that the process was given, or else the defaults.
     *
     * @throws IllegalArgumentException if a system property or an environment variable has a bad value
     */
    public SmcIoHandlerConfig() {
        this(readProcessSettings());
    }

    SmcIoHandlerConfig(SettingValues values) {
        this.values = values;
    }

    /** A misspelt name is only logged, since it must not stop a program. */
    static SettingValues readProcessSettings() {
        String misspelling = SettingSources.misspelling();
        if (misspelling != null) {
            NettyLog.warnOnce(misspelling);
        }
        SettingSources.rememberSpellings();
        return SettingSources.read();
    }

    private <T> SmcIoHandlerConfig set(Setting<T> setting, @Nullable T value) {
        values = values.with(setting, value);
        return this;
    }

    /**
     * The ring memory of all this group's connections, in bytes. Groups that are given none share one budget, which
     * follows the process's memory limit. When it runs short, idle connections give up their rings, and those that find
     * none use TCP.
     */
    public SmcIoHandlerConfig setMemoryBudget(long bytes) {
        return set(Settings.MEMORY_BUDGET, bytes);
    }

    /** The part of the budget that one local user, container or remote host may take; by default three quarters. */
    public SmcIoHandlerConfig setPeerMemoryBudget(long bytes) {
        return set(Settings.PEER_MEMORY_BUDGET, bytes);
    }

    /**
     * The size of a ring that neither {@code SO_SNDBUF} nor {@code SO_RCVBUF} sizes, a power of two; 256 KiB by
     * default. As the budget is used up, new rings get a quarter of it, and then a sixteenth. Unless this is set, a
     * direction that carries bulk gets 4 MiB on shared memory, while memory is plentiful.
     */
    public SmcIoHandlerConfig setRingSize(int bytes) {
        return set(Settings.RING_SIZE, (long) bytes);
    }

    /** The largest ring that an option or a peer can ask for, a power of two; 16 MiB by default. */
    public SmcIoHandlerConfig setMaxRingSize(int bytes) {
        return set(Settings.MAX_RING_SIZE, (long) bytes);
    }

    /** The number of links, each of which joins one of these loops to one of a peer's; 8,192 by default. */
    public SmcIoHandlerConfig setMaxLinks(int links) {
        return set(Settings.MAX_LINKS, links);
    }

    /** The number of links to one local user, container or remote host; by default three quarters of them. */
    public SmcIoHandlerConfig setMaxPeerLinks(int links) {
        return set(Settings.MAX_PEER_LINKS, links);
    }

    /** The number of connections that may be upgrading at once; 1,024 by default. */
    public SmcIoHandlerConfig setMaxPendingUpgrades(int upgrades) {
        return set(Settings.MAX_PENDING_UPGRADES, upgrades);
    }

    /**
     * How long a loop may poll its rings before it sleeps; 50 microseconds by default, and 0 for never. It polls only
     * while that saves CPU time or speeds the traffic up, and for up to eight times as long when it has had to wake the
     * peer.
     */
    public SmcIoHandlerConfig setSpinLimit(Duration limit) {
        return set(Settings.SPIN_LIMIT, requireNonNull(limit, "limit"));
    }

    /**
     * Whether a loop that has a link polls without ever sleeping; not by default. Even rare messages then need no
     * wake-up, but each such loop takes a whole core, so the group should have no more loops than there are to spare.
     */
    public SmcIoHandlerConfig setAlwaysPoll(boolean always) {
        return set(Settings.ALWAYS_POLL, always);
    }

    /** How long an upgrade may take, and {@link UpgradeMode#REQUIRED} waits for one; 10 seconds by default. */
    public SmcIoHandlerConfig setHandshakeTimeout(Duration timeout) {
        return set(Settings.HANDSHAKE_TIMEOUT, requireNonNull(timeout, "timeout"));
    }

    /** How long a link that carries no connection is kept; 5 seconds by default. */
    public SmcIoHandlerConfig setLinkIdleTimeout(Duration timeout) {
        return set(Settings.LINK_IDLE_TIMEOUT, requireNonNull(timeout, "timeout"));
    }

    /**
     * Where to meet peers that are in other containers on this host, or null to leave those on TCP. Both ends need the
     * same directory, at whatever path it is mounted. Whoever can write it can spoil their connections, but gets no
     * bytes.
     */
    public SmcIoHandlerConfig setSharedDirectory(@Nullable Path directory) {
        return set(Settings.SHARED_DIRECTORY, directory);
    }

    /**
     * The RDMA port for all connections, as an interface, a subnet or {@code device[:port[:gidIndex]]}, or null for the
     * RDMA port that has each connection's local address.
     */
    public SmcIoHandlerConfig setRdmaPort(@Nullable String port) {
        return set(Settings.RDMA_PORT, port == null ? null : Settings.RDMA_PORT.parse("rdmaPort", port));
    }

    /**
     * Where RDMA peers may be besides the port's own subnet, each as {@code address/length}.
     */
    public SmcIoHandlerConfig setRdmaPrefixes(String... prefixes) {
        String text = String.join(",", List.of(prefixes));
        return set(
                Settings.RDMA_PREFIXES,
                prefixes.length == 0 ? List.of() : Settings.RDMA_PREFIXES.parse("rdmaPrefixes", text));
    }

    /**
     * Whether connections to ports below 1024 look for an RDMA peer; not by default. Looking sends a few datagrams to
     * the UDP port of the same number, where another service may be listening.
     */
    public SmcIoHandlerConfig setRdmaOnWellKnownPorts(boolean allowed) {
        return set(Settings.RDMA_ON_WELL_KNOWN_PORTS, allowed);
    }

    /**
     * The whole DSCP and ECN byte of RDMA packets, by which switches choose a lossless queue: DSCP 26 is 104, or 106
     * with ECN. The default is 0.
     */
    public SmcIoHandlerConfig setRdmaTrafficClass(int trafficClass) {
        return set(Settings.RDMA_TRAFFIC_CLASS, trafficClass);
    }

    /**
     * The VLAN priority of RDMA packets, from 0 to 7, for switches that choose the lossless queue by that. The default
     * is 0.
     */
    public SmcIoHandlerConfig setRdmaServiceLevel(int level) {
        return set(Settings.RDMA_SERVICE_LEVEL, level);
    }

    /**
     * How long an RDMA packet may go unacknowledged before it is sent again, from 1 ms to 10 s. It is rounded up to
     * 4.096 microseconds times a power of two, and seven in a row fail the link. The default is 500 ms.
     */
    public SmcIoHandlerConfig setRdmaAckTimeout(Duration timeout) {
        return set(Settings.RDMA_ACK_TIMEOUT, requireNonNull(timeout, "timeout"));
    }

    /**
     * Sets whether the adapter may reach this end's rings with relaxed PCIe ordering, where the kernel and the adapter
     * have that. It is safe, and whether it is faster depends on the processor. The default is false.
     */
    public SmcIoHandlerConfig setRdmaRelaxedOrdering(boolean relaxed) {
        return set(Settings.RDMA_RELAXED_ORDERING, relaxed);
    }

    SmcEngine newEngine() {
        return new SmcEngine(values);
    }
}
