package io.nettysmc.engine.settings;

import io.nettysmc.engine.settings.Setting.Scope;
import io.nettysmc.engine.status.StreamPath;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The one definition of each setting. Options, properties, variables, arguments and the manual follow from it. */
public final class Settings {
    private static final List<Setting<?>> DEFINED = new ArrayList<>();
    private static final int MAX_COUNT = 1 << 20;
    private static final Format<Long> BUDGET = Format.size(0, 1L << 40, false);
    private static final Format<Long> RING = Format.size(Limits.MIN_RING_SIZE, Limits.LARGEST_RING_SIZE, true);

    public static final Setting<Mode> UPGRADE = define(
            "upgrade",
            Scope.CHANNEL,
            Format.oneOf(List.of(Mode.values())),
            Mode.AUTO,
            "AUTO starts on TCP and moves when it can. OFF stays on TCP. REQUIRED lets no application byte "
                    + "travel by TCP");

    public static final Setting<Set<StreamPath>> FABRICS = define(
            "fabrics",
            Scope.CHANNEL,
            Format.someOf(List.of(StreamPath.SHARED_MEMORY, StreamPath.RDMA)),
            null,
            "The fabrics that may be used, shared memory first. If unset, shared memory, and RDMA only if rdmaPort or "
                    + "rdmaPrefixes is set");

    public static final Setting<Long> UPGRADE_THRESHOLD = define(
            "upgradeThreshold",
            Scope.CHANNEL,
            Format.size(0, Integer.MAX_VALUE, false),
            null,
            "The traffic before AUTO looks for its peer. A read or write counts as at least 4 KiB, and 0 "
                    + "looks at connect. If unset, it is learnt");

    public static final Setting<Integer> MEETING_TIMEOUT_MILLIS = define(
            "meetingTimeoutMillis",
            Scope.CHANNEL,
            Format.MILLIS,
            2000,
            "How long AUTO looks for its peer. Only further traffic makes it look again");

    public static final Setting<Long> AUTOCORK_SIZE = define(
            "autocorkSize",
            Scope.CHANNEL,
            Format.size(0, Limits.LARGEST_RING_SIZE / 2, false),
            64L << 10,
            "On RDMA, the most that flushes gather while one is in flight. 0 sends each at once");

    public static final Setting<Long> MEMORY_BUDGET = define(
            "memoryBudget",
            Scope.GROUP,
            BUDGET,
            null,
            "Ring memory in all. If unset, the group shares the process's budget, which follows its memory limit");

    public static final Setting<Long> PEER_MEMORY_BUDGET = define(
            "peerMemoryBudget",
            Scope.GROUP,
            BUDGET,
            null,
            "The part that one local user, container or remote host may take. If unset, three quarters");

    public static final Setting<Long> RING_SIZE = define(
            "ringSize",
            Scope.GROUP,
            RING,
            256L << 10,
            "Each of a connection's two rings, unless a socket option sizes it");

    public static final Setting<Long> MAX_RING_SIZE = define(
            "maxRingSize", Scope.GROUP, RING, 16L << 20, "The largest ring that an option or a peer can ask for");

    public static final Setting<Integer> MAX_LINKS = define(
            "maxLinks",
            Scope.GROUP,
            Format.count(0, MAX_COUNT),
            8192,
            "Links in all. A link joins one of these loops to one of a peer's");

    public static final Setting<Integer> MAX_PEER_LINKS = define(
            "maxPeerLinks",
            Scope.GROUP,
            Format.count(0, MAX_COUNT),
            null,
            "Links to one local user, container or remote host. If unset, three quarters");

    public static final Setting<Integer> MAX_PENDING_UPGRADES = define(
            "maxPendingUpgrades",
            Scope.GROUP,
            Format.count(1, MAX_COUNT),
            1024,
            "Upgrades under way, of which three quarters may still be looking for their peer");

    public static final Setting<Duration> HANDSHAKE_TIMEOUT = define(
            "handshakeTimeout",
            Scope.GROUP,
            Format.time(Duration.ofMillis(1), Duration.ofHours(1)),
            Duration.ofSeconds(10),
            "The time for an upgrade once the peer has answered, and for REQUIRED to find one");

    public static final Setting<Duration> LINK_IDLE_TIMEOUT = define(
            "linkIdleTimeout",
            Scope.GROUP,
            Format.time(Duration.ofMillis(1), Duration.ofDays(1)),
            Duration.ofSeconds(5),
            "How long a link with no connection is kept");

    public static final Setting<Duration> SPIN_LIMIT = define(
            "spinLimit",
            Scope.GROUP,
            Format.time(Duration.ZERO, Duration.ofMillis(100)),
            Duration.ofNanos(50_000),
            "How long a loop may poll before it sleeps, or eight times that after waking its peer. 0 never spins");

    public static final Setting<Boolean> ALWAYS_POLL = define(
            "alwaysPoll",
            Scope.GROUP,
            Format.FLAG,
            false,
            "Whether a loop that has a link never sleeps. Each such loop then takes a whole core");

    public static final Setting<Path> SHARED_DIRECTORY =
            define("sharedDirectory", Scope.GROUP, Format.DIRECTORY, null, "Where to meet peers in other containers");

    public static final Setting<PortSelector> RDMA_PORT = define(
            "rdmaPort",
            Scope.GROUP,
            Format.PORT,
            null,
            "The RDMA port. If unset, the one that has each connection's local address");

    public static final Setting<List<Prefix>> RDMA_PREFIXES = define(
            "rdmaPrefixes",
            Scope.GROUP,
            Format.PREFIXES,
            null,
            "Where RDMA peers may be, besides the port's own subnet");

    public static final Setting<Boolean> RDMA_ON_WELL_KNOWN_PORTS = define(
            "rdmaOnWellKnownPorts",
            Scope.GROUP,
            Format.FLAG,
            false,
            "Whether connections to ports below 1024 look for an RDMA peer");

    public static final Setting<Integer> RDMA_TRAFFIC_CLASS =
            define("rdmaTrafficClass", Scope.GROUP, Format.count(0, 255), 0, "The DSCP and ECN byte of RDMA packets");

    public static final Setting<Integer> RDMA_SERVICE_LEVEL =
            define("rdmaServiceLevel", Scope.GROUP, Format.count(0, 7), 0, "The VLAN priority of RDMA packets");

    public static final Setting<Duration> RDMA_ACK_TIMEOUT = define(
            "rdmaAckTimeout",
            Scope.GROUP,
            Format.time(Duration.ofMillis(1), Duration.ofSeconds(10)),
            Duration.ofMillis(500),
            "How long an RDMA packet may go unacknowledged. The default suits a software device on a busy host");

    public static final Setting<Boolean> RDMA_RELAXED_ORDERING = define(
            "rdmaRelaxedOrdering",
            Scope.GROUP,
            Format.FLAG,
            false,
            "Whether the adapter may reach rings with relaxed PCIe ordering. That is safe, and faster on some hosts");

    public static final Setting<String> SETTINGS_FILE = define(
            "settingsFile",
            Scope.PROCESS,
            Format.FILE,
            null,
            "A properties file that is watched. Its upgrade and the next four also reach open connections");

    public static final Setting<List<PortRange>> ALLOW_PORTS = define(
            "allowPorts", Scope.PROCESS, Format.PORTS, null, "If set, only connections to these server ports move");

    public static final Setting<List<PortRange>> DENY_PORTS =
            define("denyPorts", Scope.PROCESS, Format.PORTS, null, "Connections to these server ports stay on TCP");

    public static final Setting<List<Prefix>> ALLOW_PEERS =
            define("allowPeers", Scope.PROCESS, Format.PEERS, null, "If set, only connections with these peers move");

    public static final Setting<List<Prefix>> DENY_PEERS =
            define("denyPeers", Scope.PROCESS, Format.PEERS, null, "Connections with these peers stay on TCP");

    public static final Setting<Boolean> IGNORE_LIBDISNI = define(
            "ignoreLibdisni",
            Scope.PROCESS,
            Format.FLAG,
            false,
            "Whether to use RDMA although DiSNI's own native library is present");

    public static final Setting<Boolean> REPORT =
            define("report", Scope.AGENT, Format.FLAG, false, "Whether the agent prints its totals at exit");

    public static final Setting<Boolean> DEBUG = define(
            "debug",
            Scope.AGENT,
            Format.FLAG,
            false,
            "Whether the agent prints the lines that the channel logs at DEBUG");

    /** In the order of their definitions. */
    public static final List<Setting<?>> ALL = List.copyOf(DEFINED);

    /** Those that make up a {@link Policy}. */
    static final List<Setting<?>> RULES = List.of(ALLOW_PORTS, DENY_PORTS, ALLOW_PEERS, DENY_PEERS);

    private Settings() {}

    private static <T> Setting<T> define(
            String name, Scope scope, Format<T> format, @Nullable T byDefault, String sentence) {
        Setting<T> setting = new Setting<>(name, scope, format, byDefault, sentence);
        DEFINED.add(setting);
        return setting;
    }
}
