package io.nettysmc.channel;

import io.nettysmc.engine.SmcEngine;
import io.nettysmc.engine.settings.Limits;
import io.nettysmc.engine.settings.PortSelector;
import io.nettysmc.engine.settings.Prefix;
import io.nettysmc.engine.settings.RdmaSettings;
import io.nettysmc.engine.settings.SystemProperties;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The settings that an event loop group's channels share. They are read once, by
 * {@link SmcIoHandler#newFactory(SmcIoHandlerConfig)}, and the limits hold for all loops made from that factory. Each
 * setter throws {@link IllegalArgumentException} for a value outside its range.
 */
public final class SmcIoHandlerConfig {
    private static final long MAX_BUDGET = 1L << 40;
    private static final int MAX_COUNT = 1 << 20;

    private long memoryBudget = Limits.DEFAULT.memoryBudget();
    private long peerMemoryBudget = -1;
    private int ringSize = Limits.DEFAULT.ringSize();
    private int bulkRingSize = Limits.DEFAULT.bulkRingSize();
    private int maxRingSize = Limits.DEFAULT.maxRingSize();
    private int maxLinks = Limits.DEFAULT.maxLinks();
    private int maxPeerLinks = -1;
    private int maxPendingUpgrades = Limits.DEFAULT.maxPendingUpgrades();
    private Duration spinLimit = Duration.ofNanos(Limits.DEFAULT_SPIN_LIMIT_NANOS);
    private Duration handshakeTimeout = Duration.ofNanos(Limits.DEFAULT.handshakeTimeoutNanos());
    private Duration linkIdleTimeout = Duration.ofNanos(Limits.DEFAULT.linkIdleNanos());
    private @Nullable PortSelector rdmaPort;
    private List<Prefix> rdmaPrefixes;
    private boolean rdmaOnWellKnownPorts;
    private int rdmaTrafficClass;
    private int rdmaServiceLevel;
    private Duration rdmaAckTimeout;
    private @Nullable Path sharedDirectory = SystemProperties.sharedDirectory();

    /** Creates the default settings. */
    public SmcIoHandlerConfig() {
        RdmaSettings defaults = RdmaSettings.fromProperties();
        rdmaPort = defaults.port();
        rdmaPrefixes = defaults.prefixes();
        rdmaTrafficClass = defaults.trafficClass();
        rdmaServiceLevel = defaults.serviceLevel();
        rdmaAckTimeout = defaults.ackTimeout();
    }

    /**
     * The ring memory of all connections, in bytes; 512 MiB by default. When it runs short, idle connections give up
     * their rings, and those that find none use TCP.
     */
    public SmcIoHandlerConfig setMemoryBudget(long bytes) {
        memoryBudget = Checks.inRange("memoryBudget", bytes, 0, MAX_BUDGET);
        return this;
    }

    /** The part of the budget that one local user, container or remote host may take; by default three quarters. */
    public SmcIoHandlerConfig setPeerMemoryBudget(long bytes) {
        peerMemoryBudget = Checks.inRange("peerMemoryBudget", bytes, 0, MAX_BUDGET);
        return this;
    }

    /**
     * The size of a ring that neither {@code SO_SNDBUF} nor {@code SO_RCVBUF} sizes, a power of two; 256 KiB by
     * default. As the budget is used up, new rings get a quarter of it, and then a sixteenth. Unless this is set, a
     * direction that carries bulk gets 4 MiB on shared memory, while memory is plentiful.
     */
    public SmcIoHandlerConfig setRingSize(int bytes) {
        ringSize = checkRingSize("ringSize", bytes);
        bulkRingSize = bytes;
        return this;
    }

    /** The largest ring that an option or a peer can ask for, a power of two; 16 MiB by default. */
    public SmcIoHandlerConfig setMaxRingSize(int bytes) {
        maxRingSize = checkRingSize("maxRingSize", bytes);
        return this;
    }

    private static int checkRingSize(String name, int bytes) {
        if (Integer.bitCount(bytes) != 1 || bytes < Limits.MIN_RING_SIZE || bytes > Limits.LARGEST_RING_SIZE) {
            throw new IllegalArgumentException(name + ": " + bytes + " (expected: a power of two from "
                    + Limits.MIN_RING_SIZE + " to " + Limits.LARGEST_RING_SIZE + ')');
        }
        return bytes;
    }

    /** The number of links, each of which joins one of these loops to one of a peer's; 8,192 by default. */
    public SmcIoHandlerConfig setMaxLinks(int links) {
        maxLinks = Checks.inRange("maxLinks", links, 0, MAX_COUNT);
        return this;
    }

    /** The number of links to one local user, container or remote host; by default three quarters of them. */
    public SmcIoHandlerConfig setMaxPeerLinks(int links) {
        maxPeerLinks = Checks.inRange("maxPeerLinks", links, 0, MAX_COUNT);
        return this;
    }

    /** The number of connections that may be upgrading at once; 1,024 by default. */
    public SmcIoHandlerConfig setMaxPendingUpgrades(int upgrades) {
        maxPendingUpgrades = Checks.inRange("maxPendingUpgrades", upgrades, 1, MAX_COUNT);
        return this;
    }

    /**
     * How long a loop may poll its rings before it sleeps; 50 microseconds by default, and 0 for never. It polls only
     * while that saves CPU time or speeds the traffic up, and for up to eight times as long when it has had to wake the
     * peer.
     */
    public SmcIoHandlerConfig setSpinLimit(Duration limit) {
        spinLimit = Checks.inRange("spinLimit", limit, Duration.ZERO, Duration.ofMillis(100));
        return this;
    }

    /** How long an upgrade may take, and {@link UpgradeMode#REQUIRED} waits for one; 10 seconds by default. */
    public SmcIoHandlerConfig setHandshakeTimeout(Duration timeout) {
        handshakeTimeout = Checks.inRange("handshakeTimeout", timeout, Duration.ofMillis(1), Duration.ofHours(1));
        return this;
    }

    /** How long a link that carries no connection is kept; 5 seconds by default. */
    public SmcIoHandlerConfig setLinkIdleTimeout(Duration timeout) {
        linkIdleTimeout = Checks.inRange("linkIdleTimeout", timeout, Duration.ofMillis(1), Duration.ofDays(1));
        return this;
    }

    /**
     * Where to meet peers that are in other containers on this host, or null to leave those on TCP. Both ends need the
     * same directory, at whatever path it is mounted. Whoever can write it can spoil their connections, but gets no
     * bytes. The default is the system property {@code io.nettysmc.sharedDirectory}, or else null.
     */
    public SmcIoHandlerConfig setSharedDirectory(@Nullable Path directory) {
        sharedDirectory = directory;
        return this;
    }

    /**
     * The RDMA port for all connections, as an interface, a subnet or {@code device[:port[:gidIndex]]}, or null for the
     * RoCE v2 port that has each connection's local address. The default is the system property {@code
     * io.nettysmc.rdmaPort}, or else null.
     */
    public SmcIoHandlerConfig setRdmaPort(@Nullable String port) {
        rdmaPort = port == null ? null : PortSelector.parse(port);
        return this;
    }

    /**
     * Where RDMA peers may be besides the port's own subnet, each as {@code address/length}. The default is the system
     * property {@code io.nettysmc.rdmaPrefixes}, a list with commas, or else none.
     */
    public SmcIoHandlerConfig setRdmaPrefixes(String... prefixes) {
        rdmaPrefixes = Arrays.stream(prefixes).map(Prefix::parse).toList();
        return this;
    }

    /**
     * Whether connections to ports below 1024 look for an RDMA peer; not by default. Looking sends a few datagrams to
     * the UDP port of the same number, where another service may be listening.
     */
    public SmcIoHandlerConfig setRdmaOnWellKnownPorts(boolean allowed) {
        rdmaOnWellKnownPorts = allowed;
        return this;
    }

    /**
     * The whole DSCP and ECN byte of RDMA packets, by which switches choose a lossless queue: DSCP 26 is 104, or 106
     * with ECN. The default is the system property {@code io.nettysmc.rdmaTrafficClass}, or else 0.
     */
    public SmcIoHandlerConfig setRdmaTrafficClass(int trafficClass) {
        rdmaTrafficClass = Checks.inRange("rdmaTrafficClass", trafficClass, 0, RdmaSettings.MAX_TRAFFIC_CLASS);
        return this;
    }

    /**
     * The VLAN priority of RDMA packets, from 0 to 7, for switches that choose the lossless queue by that. The default
     * is the system property {@code io.nettysmc.rdmaServiceLevel}, or else 0.
     */
    public SmcIoHandlerConfig setRdmaServiceLevel(int level) {
        rdmaServiceLevel = Checks.inRange("rdmaServiceLevel", level, 0, RdmaSettings.MAX_SERVICE_LEVEL);
        return this;
    }

    /**
     * How long an RDMA packet may go unacknowledged before it is sent again, from 1 ms to 10 s. It is rounded up to
     * 4.096 microseconds times a power of two, and seven in a row fail the link. The default is the system property
     * {@code io.nettysmc.rdmaAckTimeout}, or else 500 ms.
     */
    public SmcIoHandlerConfig setRdmaAckTimeout(Duration timeout) {
        rdmaAckTimeout =
                Checks.inRange("rdmaAckTimeout", timeout, RdmaSettings.MIN_ACK_TIMEOUT, RdmaSettings.MAX_ACK_TIMEOUT);
        return this;
    }

    SmcEngine newEngine() {
        RdmaSettings rdma = new RdmaSettings(
                rdmaPort, rdmaPrefixes, rdmaOnWellKnownPorts, rdmaTrafficClass, rdmaServiceLevel, rdmaAckTimeout);
        return new SmcEngine(limits(), rdma, spinLimit.toNanos(), sharedDirectory);
    }

    private Limits limits() {
        Checks.inRange("ringSize", ringSize, Limits.MIN_RING_SIZE, maxRingSize);
        return new Limits(
                memoryBudget,
                peerMemoryBudget < 0 ? Limits.peerShareOf(memoryBudget) : peerMemoryBudget,
                ringSize,
                bulkRingSize,
                maxRingSize,
                maxLinks,
                maxPeerLinks < 0 ? (int) Limits.peerShareOf(maxLinks) : maxPeerLinks,
                maxPendingUpgrades,
                handshakeTimeout.toNanos(),
                linkIdleTimeout.toNanos());
    }
}
