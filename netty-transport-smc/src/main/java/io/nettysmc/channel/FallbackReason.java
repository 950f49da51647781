package io.nettysmc.channel;

import io.nettysmc.engine.status.Reason;

/** Why a channel is on TCP. Later releases may add reasons. */
public enum FallbackReason {
    /** It has not yet passed {@link SmcChannelOption#UPGRADE_THRESHOLD}, or is looking for its peer. */
    NOT_YET,
    /**
     * The mode is {@link UpgradeMode#OFF}, either end is turned off or has a rule against it, or the channel was made
     * from a descriptor that was connected already.
     */
    DISABLED,
    /** No allowed fabric reaches the peer. */
    NO_FABRIC,
    /**
     * The peer does not use this transport, has it switched off, is behind a proxy or NAT, or lacks the shared
     * directory.
     */
    NO_ANSWER,
    /** One end gave up the rings, as idle or to change event loops. New ones follow when there is traffic. */
    RINGS_RELEASED,
    /** The peer closed before the upgrade was done. */
    PEER_CLOSED,
    /** Whoever answered could not prove to be the other end of the connection. */
    PEER_UNPROVEN,
    /** The peer declined for a reason of its own, which its log gives. */
    PEER_DECLINED,
    /** The two ends have no version of the protocol in common. */
    VERSION_MISMATCH,
    /** The peer sent something that the protocol forbids. */
    PROTOCOL_ERROR,
    /** The peer answered, but did not finish in time. */
    HANDSHAKE_TIMEOUT,
    /** One end's ring memory budget is used up. */
    MEMORY_BUDGET,
    /** One end has as many links as it may. */
    LINK_LIMIT,
    /** One end has as many upgrades pending as it may. */
    TOO_MANY_UPGRADES,
    /** The system refused a descriptor, memory, an RDMA resource or the use of the shared directory. */
    OUT_OF_RESOURCES,
    /** The limit on locked memory is too low for RDMA. */
    MEMLOCK_LIMIT,
    /** There is an RDMA device, but a library, a JVM flag or a setting is missing or wrong. */
    RDMA_UNAVAILABLE,
    /** The RDMA link failed. It is tried again, with back-off. */
    LINK_FAILED;

    static FallbackReason of(Reason reason) {
        return valueOf(reason.name());
    }
}
