package io.nettysmc.engine.rdma;

import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.verbs.Verbs;
import io.nettysmc.engine.verbs.VerbsException;
import io.nettysmc.engine.wire.Clc;
import io.nettysmc.engine.wire.DeclineReason;
import java.io.IOException;

/** The fabric's refusals, and their translation to and from CLC's reason codes. */
final class Refusals {
    static final Refusal GROUP_DELETED = new Refusal(
            Reason.RINGS_RELEASED, "The RDMA link group was deleted, as idle or because an event loop ended.");

    static final Refusal OUT_OF_SYNC =
            new Refusal(Reason.RINGS_RELEASED, "The peer chose an RDMA link group that has been deleted here.");
    static final Refusal GIVEN_UP = new Refusal(Reason.RINGS_RELEASED, "The attempt was given up.");

    static final Refusal LINK_WITHDRAWN =
            new Refusal(Reason.PEER_DECLINED, "The peer withdrew the RDMA link. Check its limit on locked memory.");

    static final Refusal PEER_LOST_LINK =
            new Refusal(Reason.LINK_FAILED, "The peer reported that the RDMA link failed. Check the network.");

    /** Made beforehand, since the fault may be that the heap is full. No bytes were lost. */
    static final Refusal FAULT =
            new Refusal(Reason.OUT_OF_RESOURCES, "The RDMA link was given up after a fault, which is in the log.");

    /** As {@link #FAULT}, but bytes may have been lost, so connections are reset. */
    static final Refusal FATAL_FAULT =
            Refusal.fatal(Reason.OUT_OF_RESOURCES, "The RDMA link was lost to a fault, which is in the log.");

    private Refusals() {}

    static Refusal linkFailed(String cause) {
        return new Refusal(
                Reason.LINK_FAILED, "The RDMA link failed: " + cause + ". Check the network, and that the peer lives.");
    }

    /** Explains a failed set-up for a connection that needs {@code ringBytes}. Reads a file, so not for a loop. */
    static IOException explain(IOException cause, long ringBytes) throws IOException {
        if (!(cause instanceof VerbsException verbs) || !verbs.isMemlockFailure()) {
            return cause;
        }
        long limit = Verbs.memlockLimit();
        if (limit == Long.MAX_VALUE) {
            return cause;
        }
        return new Refusal(
                Reason.MEMLOCK_LIMIT,
                "The limit on locked memory is " + limit / 1024 + " KiB, and RDMA needs " + ringBytes / 1024
                        + " KiB for each connection and " + LinkResources.LAYOUT.size() / 1024 + " KiB for each link."
                        + " Raise it with ulimit -l, systemd's LimitMEMLOCK, or a container's --ulimit memlock.");
    }

    static DeclineReason toCode(Reason reason) {
        return switch (reason) {
            case MEMORY_BUDGET -> DeclineReason.OUT_OF_MEMORY;
            case RINGS_RELEASED, TOO_MANY_UPGRADES, PEER_CLOSED -> DeclineReason.NO_ACTIVE_LINK;
            case LINK_FAILED, HANDSHAKE_TIMEOUT -> DeclineReason.CONFIRM_LINK_TIMED_OUT;
            case LINK_LIMIT -> DeclineReason.MAX_LINKS_MISMATCH;
            case MEMLOCK_LIMIT -> DeclineReason.REGISTRATION_FAILED;
            case VERSION_MISMATCH -> DeclineReason.VERSION_MISMATCH;
            case NO_FABRIC, RDMA_UNAVAILABLE -> DeclineReason.NO_SMC_R_DEVICE;
            case DISABLED -> DeclineReason.CONFIGURATION_ERROR;
            default -> DeclineReason.INTERNAL_ERROR;
        };
    }

    static Refusal of(Clc.Decline decline) {
        DeclineReason code = decline.reason();
        if (code == DeclineReason.CONFIGURATION_ERROR) {
            return Refusal.PEER_OFF;
        }
        Reason reason = switch (code) {
            case OUT_OF_MEMORY -> Reason.MEMORY_BUDGET;
            case NO_ACTIVE_LINK, OUT_OF_SYNC -> Reason.RINGS_RELEASED;
            case CONFIRM_LINK_TIMED_OUT -> Reason.LINK_FAILED;
            case MAX_LINKS_MISMATCH -> Reason.LINK_LIMIT;
            case VERSION_MISMATCH -> Reason.VERSION_MISMATCH;
            default -> Reason.PEER_DECLINED;
        };
        return new Refusal(reason, "The peer declined the upgrade: " + code.describe() + ". Its log gives the cause.");
    }
}
