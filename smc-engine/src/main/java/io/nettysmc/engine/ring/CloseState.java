package io.nettysmc.engine.ring;

import io.nettysmc.engine.status.Refusal;
import org.jspecify.annotations.Nullable;

/**
 * How far each end has got in closing. An end only ever moves down the list of {@link Stage}s, and its flags repeat
 * in every later CDC. Leaving is not closing: an end that has left may go on by another path.
 */
public final class CloseState {
    /** One end's progress. */
    public enum Stage {
        OPEN,
        DONE_WRITING,
        CLOSED,
        ABORTED
    }

    private int localFlags;
    private int peerFlags;

    /** Whether the peer went without a final flag, so that {@link Snapshot#CLOSED} is only inferred. */
    private boolean peerVanished;

    private @Nullable Refusal failure;

    CloseState() {}

    /** Whether nothing has failed, and neither end has begun to close or to leave. */
    public boolean isUndisturbed() {
        return failure == null && (localFlags | peerFlags) == 0;
    }

    /** Whether bytes may still be put. */
    public boolean isWritable() {
        return mayReceive() && !isLocalFinal();
    }

    /** Whether more bytes could still arrive. */
    public boolean mayReceive() {
        return failure == null && !isPeerFinal();
    }

    public @Nullable Refusal failure() {
        return failure;
    }

    /** Keeps the fabric's first failure, and returns whether this is it. */
    boolean fail(Refusal why) {
        if (failure != null) {
            return false;
        }
        failure = why;
        return true;
    }

    /** Adds one of this end's flags, and returns whether the peer must be told. Nothing follows a final flag. */
    boolean raise(int flag) {
        if (isLocalFinal() || (localFlags & flag) != 0) {
            return false;
        }
        localFlags |= flag;
        return true;
    }

    void onPeerFlags(int flags) {
        if (!isPeerFinal()) {
            peerFlags |= flags & Snapshot.STATE;
        }
    }

    void onPeerGone() {
        peerVanished |= !isPeerFinal();
        onPeerFlags(Snapshot.CLOSED);
    }

    /** Whether the peer's process ended with the connection open. */
    public boolean hasPeerVanished() {
        return peerVanished;
    }

    /** Whether the peer has raised any flag, as it does before every FIN that it means. */
    public boolean hasPeerAnnouncedAnEnd() {
        return (peerFlags & (peerVanished ? Snapshot.DONE_WRITING : Snapshot.STATE)) != 0;
    }

    /**
     * Leaves if the peer has sent a final flag, and returns whether it must be told. The answer lets it reuse its RMB
     * without waiting for our application.
     */
    boolean answer() {
        return isPeerFinal() && raise(Snapshot.LEFT);
    }

    int localFlags() {
        return localFlags;
    }

    public Stage peer() {
        if ((peerFlags & Snapshot.ABORTED) != 0) {
            return Stage.ABORTED;
        }
        if ((peerFlags & Snapshot.CLOSED) != 0) {
            return Stage.CLOSED;
        }
        return (peerFlags & Snapshot.DONE_WRITING) != 0 ? Stage.DONE_WRITING : Stage.OPEN;
    }

    /** Whether the peer has closed or aborted, so that nobody will read what we write. */
    public boolean isPeerClosed() {
        return (peerFlags & (Snapshot.CLOSED | Snapshot.ABORTED)) != 0;
    }

    /** Whether the peer has left because it has turned fabrics off. */
    public boolean isPeerDisabled() {
        return (peerFlags & Snapshot.DISABLED) != 0;
    }

    boolean isLocalFinal() {
        return (localFlags & Snapshot.FINAL) != 0;
    }

    boolean isPeerFinal() {
        return (peerFlags & Snapshot.FINAL) != 0;
    }
}
