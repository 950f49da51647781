package io.nettysmc.engine.settings;

import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import java.net.InetAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which connections the operator lets leave TCP. A rule that is null has not been given.
 *
 * @param whyOff why none may, or null
 */
public record Policy(
        @Nullable Refusal whyOff,
        @Nullable List<PortRange> allowPorts,
        @Nullable List<PortRange> denyPorts,
        @Nullable List<Prefix> allowPeers,
        @Nullable List<Prefix> denyPeers) {
    public static final Policy OPEN = of(SettingValues.DEFAULTS);

    public static final Refusal KILL_SWITCH =
            new Refusal(Reason.DISABLED, "The kill switch is thrown. Allow upgrades again with status PID --on.");

    private static final Refusal PORT_DENIED = new Refusal(Reason.DISABLED, "The server's port is in denyPorts.");
    private static final Refusal PORT_NOT_ALLOWED =
            new Refusal(Reason.DISABLED, "The server's port is not in allowPorts.");
    private static final Refusal PEER_DENIED = new Refusal(Reason.DISABLED, "The peer's address is in denyPeers.");
    private static final Refusal PEER_NOT_ALLOWED =
            new Refusal(Reason.DISABLED, "The peer's address is not in allowPeers.");

    static Policy of(SettingValues values) {
        return new Policy(
                null,
                values.given(Settings.ALLOW_PORTS),
                values.given(Settings.DENY_PORTS),
                values.given(Settings.ALLOW_PEERS),
                values.given(Settings.DENY_PEERS));
    }

    /** A policy that is off already keeps its cause. */
    public Policy turnedOff(Refusal why) {
        return whyOff != null ? this : new Policy(why, allowPorts, denyPorts, allowPeers, denyPeers);
    }

    /** Null if a connection with this peer, to this port of its server, may move. */
    public @Nullable Refusal whyBarred(InetAddress peer, int serverPort) {
        if (whyOff != null) {
            return whyOff;
        }
        if (denyPorts != null && anyContains(denyPorts, serverPort)) {
            return PORT_DENIED;
        }
        if (denyPeers != null && anyContains(denyPeers, peer)) {
            return PEER_DENIED;
        }
        if (allowPorts != null && !anyContains(allowPorts, serverPort)) {
            return PORT_NOT_ALLOWED;
        }
        return allowPeers != null && !anyContains(allowPeers, peer) ? PEER_NOT_ALLOWED : null;
    }

    private static boolean anyContains(List<PortRange> ranges, int port) {
        return ranges.stream().anyMatch(range -> range.contains(port));
    }

    private static boolean anyContains(List<Prefix> prefixes, InetAddress address) {
        return prefixes.stream().anyMatch(prefix -> prefix.contains(address));
    }
}
