package io.nettysmc.engine.settings;

import io.nettysmc.engine.settings.Format.Count;
import io.nettysmc.engine.settings.Format.Directory;
import io.nettysmc.engine.settings.Format.Flag;
import io.nettysmc.engine.settings.Format.Millis;
import io.nettysmc.engine.settings.Format.OneOf;
import io.nettysmc.engine.settings.Format.Port;
import io.nettysmc.engine.settings.Format.Prefixes;
import io.nettysmc.engine.settings.Format.Size;
import io.nettysmc.engine.settings.Format.SomeOf;
import io.nettysmc.engine.settings.Format.Time;
import io.nettysmc.engine.settings.Setting.Scope;
import io.nettysmc.engine.status.StreamPath;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/** The one definition of each setting. Options, properties, variables, arguments and the manual follow from it. */
public final class Settings {
    private static final int MAX_COUNT = 1 << 20;
    private static final Size BUDGET = new Size(0, 1L << 40, false);
    private static final Size RING = new Size(Limits.MIN_RING_SIZE, Limits.LARGEST_RING_SIZE, true);

    public static final Setting<Mode> UPGRADE = new Setting<>(
            "upgrade",
            Scope.CHANNEL,
            new OneOf<>(List.of(Mode.values())),
            Mode.AUTO,
            "AUTO starts on TCP and moves when it can. OFF stays on TCP. REQUIRED lets no application byte "
                    + "travel by TCP");

    public static final Setting<Set<StreamPath>> FABRICS = new Setting<>(
            "fabrics",
            Scope.CHANNEL,
            new SomeOf<>(List.of(StreamPath.SHARED_MEMORY, StreamPath.RDMA)),
            null,
            "The fabrics that may be used, shared memory first. If unset, shared memory, and RDMA only if rdmaPort or "
                    + "rdmaPrefixes is set");

    public static final Setting<Long> UPGRADE_THRESHOLD = new Setting<>(
            "upgradeThreshold",
            Scope.CHANNEL,
            new Size(0, Integer.MAX_VALUE, false),
            null,
            "The traffic before AUTO looks for its peer. A read or write counts as at least 4 KiB, and 0 "
                    + "looks at connect. If unset, it is learnt");

    public static final Setting<Integer> MEETING_TIMEOUT_MILLIS = new Setting<>(
            "meetingTimeoutMillis",
            Scope.CHANNEL,
            new Millis(),
            2000,
            "How long AUTO looks for its peer. Only further traffic makes it look again");

    public static final Setting<Long> AUTOCORK_SIZE = new Setting<>(
            "autocorkSize",
            Scope.CHANNEL,
            new Size(0, Limits.LARGEST_RING_SIZE / 2, false),
            64L << 10,
            "On RDMA, the most that flushes gather while one is in flight. 0 sends each at once");

    public static final Setting<Long> MEMORY_BUDGET = new Setting<>(
            "memoryBudget",
            Scope.GROUP,
            BUDGET,
            null,
            "Ring memory in all. If unset, the group shares the process's budget, which follows its memory limit");

    public static final Setting<Long> PEER_MEMORY_BUDGET = new Setting<>(
            "peerMemoryBudget",
            Scope.GROUP,
            BUDGET,
            null,
            "The part that one local user, container or remote host may take. If unset, three quarters");

    public static final Setting<Long> RING_SIZE = new Setting<>(
            "ringSize",
            Scope.GROUP,
            RING,
            256L << 10,
            "Each of a connection's two rings, unless a socket option sizes it");

    public static final Setting<Long> MAX_RING_SIZE = new Setting<>(
            "maxRingSize", Scope.GROUP, RING, 16L << 20, "The largest ring that an option or a peer can ask for");

    public static final Setting<Integer> MAX_LINKS = new Setting<>(
            "maxLinks",
            Scope.GROUP,
            new Count(0, MAX_COUNT),
            8192,
            "Links in all. A link joins one of these loops to one of a peer's");

    public static final Setting<Integer> MAX_PEER_LINKS = new Setting<>(
            "maxPeerLinks",
            Scope.GROUP,
            new Count(0, MAX_COUNT),
            null,
            "Links to one local user, container or remote host. If unset, three quarters");

    public static final Setting<Integer> MAX_PENDING_UPGRADES = new Setting<>(
            "maxPendingUpgrades",
            Scope.GROUP,
            new Count(1, MAX_COUNT),
            1024,
            "Upgrades under way, of which three quarters may still be looking for their peer");

    public static final Setting<Duration> HANDSHAKE_TIMEOUT = new Setting<>(
            "handshakeTimeout",
            Scope.GROUP,
            new Time(Duration.ofMillis(1), Duration.ofHours(1)),
            Duration.ofSeconds(10),
            "The time for an upgrade once the peer has answered, and for REQUIRED to find one");

    public static final Setting<Duration> LINK_IDLE_TIMEOUT = new Setting<>(
            "linkIdleTimeout",
            Scope.GROUP,
            new Time(Duration.ofMillis(1), Duration.ofDays(1)),
            Duration.ofSeconds(5),
            "How long a link with no connection is kept");

    public static final Setting<Duration> SPIN_LIMIT = new Setting<>(
            "spinLimit",
            Scope.GROUP,
            new Time(Duration.ZERO, Duration.ofMillis(100)),
            Duration.ofNanos(50_000),
            "How long a loop may poll before it sleeps, or eight times that after waking its peer. 0 never spins");

    public static final Setting<Path> SHARED_DIRECTORY = new Setting<>(
            "sharedDirectory", Scope.GROUP, new Directory(), null, "Where to meet peers in other containers");

    public static final Setting<PortSelector> RDMA_PORT = new Setting<>(
            "rdmaPort",
            Scope.GROUP,
            new Port(),
            null,
            "The RDMA port. If unset, the one that has each connection's local address");

    public static final Setting<List<Prefix>> RDMA_PREFIXES = new Setting<>(
            "rdmaPrefixes",
            Scope.GROUP,
            new Prefixes(),
            null,
            "Where RDMA peers may be, besides the port's own subnet");

    public static final Setting<Boolean> RDMA_ON_WELL_KNOWN_PORTS = new Setting<>(
            "rdmaOnWellKnownPorts",
            Scope.GROUP,
            new Flag(),
            false,
            "Whether connections to ports below 1024 look for an RDMA peer");

    public static final Setting<Integer> RDMA_TRAFFIC_CLASS = new Setting<>(
            "rdmaTrafficClass", Scope.GROUP, new Count(0, 255), 0, "The DSCP and ECN byte of RDMA packets");

    public static final Setting<Integer> RDMA_SERVICE_LEVEL =
            new Setting<>("rdmaServiceLevel", Scope.GROUP, new Count(0, 7), 0, "The VLAN priority of RDMA packets");

    public static final Setting<Duration> RDMA_ACK_TIMEOUT = new Setting<>(
            "rdmaAckTimeout",
            Scope.GROUP,
            new Time(Duration.ofMillis(1), Duration.ofSeconds(10)),
            Duration.ofMillis(500),
            "How long an RDMA packet may go unacknowledged. The default suits a software device on a busy host");

    public static final Setting<Boolean> IGNORE_LIBDISNI = new Setting<>(
            "ignoreLibdisni",
            Scope.PROCESS,
            new Flag(),
            false,
            "Whether to use RDMA although DiSNI's own native library is present");

    public static final Setting<Boolean> REPORT =
            new Setting<>("report", Scope.AGENT, new Flag(), false, "Whether the agent prints its totals at exit");

    public static final Setting<Boolean> DEBUG = new Setting<>(
            "debug",
            Scope.AGENT,
            new Flag(),
            false,
            "Whether the agent prints the lines that the channel logs at DEBUG");

    public static final List<Setting<?>> ALL = List.of(
            UPGRADE,
            FABRICS,
            UPGRADE_THRESHOLD,
            MEETING_TIMEOUT_MILLIS,
            AUTOCORK_SIZE,
            MEMORY_BUDGET,
            PEER_MEMORY_BUDGET,
            RING_SIZE,
            MAX_RING_SIZE,
            MAX_LINKS,
            MAX_PEER_LINKS,
            MAX_PENDING_UPGRADES,
            HANDSHAKE_TIMEOUT,
            LINK_IDLE_TIMEOUT,
            SPIN_LIMIT,
            SHARED_DIRECTORY,
            RDMA_PORT,
            RDMA_PREFIXES,
            RDMA_ON_WELL_KNOWN_PORTS,
            RDMA_TRAFFIC_CLASS,
            RDMA_SERVICE_LEVEL,
            RDMA_ACK_TIMEOUT,
            IGNORE_LIBDISNI,
            REPORT,
            DEBUG);

    private Settings() {}
}
