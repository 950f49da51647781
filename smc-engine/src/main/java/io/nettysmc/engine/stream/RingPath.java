package io.nettysmc.engine.stream;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.ring.Conduit;
import io.nettysmc.engine.ring.Rings;
import io.nettysmc.engine.ring.Snapshot;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.status.RingUse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A {@link Connection}'s path beside TCP: the rings that it has, if any, and how they are put to use and given up. */
public final class RingPath {
    private static final Refusal PEER_LEFT = new Refusal(
            Reason.RINGS_RELEASED,
            "The other end gave up the rings, and its own status says why. New ones follow when there is traffic.");

    private final Connection connection;
    private final TcpSocket socket;
    private final Receiver receiver;
    private final Sender sender;
    private final OutputEnd outputEnd;
    private final UserTimeout userTimeout;
    private @Nullable Rings rings;
    private Refusal leaveReason = PEER_LEFT;

    RingPath(
            Connection connection,
            TcpSocket socket,
            Receiver receiver,
            Sender sender,
            OutputEnd outputEnd,
            UserTimeout userTimeout) {
        this.connection = connection;
        this.socket = socket;
        this.receiver = receiver;
        this.sender = sender;
        this.outputEnd = outputEnd;
        this.userTimeout = userTimeout;
    }

    @Nullable
    Rings rings() {
        return rings;
    }

    public boolean hasRings() {
        return rings != null;
    }

    /** Any thread. */
    public RingUse ringUse() {
        Rings current = rings;
        if (current == null) {
            return RingUse.NONE;
        }
        // It touches no ring, so the rings may be released meanwhile.
        return new RingUse(
                Math.max(0, current.tx.unconsumed()),
                current.conduit().peerRmbSize(),
                Math.max(0, current.rx.readable()),
                current.conduit().rmb().size());
    }

    /** Bars application bytes from TCP. */
    public void useRingsOnly() {
        sender.useRingsOnly();
        connection.tcpPath().input().expectLateFin();
    }

    public boolean canAttach() {
        return rings == null
                && receiver.canAttach()
                && !connection.tcpPath().returnToPlain().hasBegun();
    }

    /** Takes over {@code conduit}, and starts to receive through it. Sending waits for {@link #startSending}. */
    public void attach(Conduit conduit) {
        Rings attached;
        try {
            attached = new Rings(conduit, connection.context().counters, connection::wake);
        } catch (OutOfMemoryError e) {
            conduit.release();
            throw e;
        }
        rings = attached;
        leaveReason = PEER_LEFT;
        receiver.attach(attached);
        conduit.open(attached.listener());
        if (connection.reader().isEnding()) {
            receiver.onInputEnd();
        }
        if (outputEnd.hasBegun()) {
            attached.raise(Snapshot.DONE_WRITING); // The FIN may be unseen yet, and must not look like a death.
        }
    }

    /** Moves the output to the rings, and sends a first CDC. The TCP output must have turned to records. */
    public void startSending() {
        Rings attached = requireNonNull(rings);
        sender.start(attached);
        attached.send();
        // The socket is about to fall silent, however busy the connection is, and a NAT forgets silent connections.
        socket.set(TcpSocket.Option.KEEP_ALIVE, 1);
        connection.wake();
    }

    /**
     * Starts to give up the rings, if there are any. {@link Connection.Observer#onDetached} follows, with {@code why}.
     */
    public void leaveRings(Refusal why) {
        if (rings != null) {
            leaveReason = why;
            rings.leave(/* disabled= */ why.reason() == Reason.DISABLED);
            connection.wake();
        }
    }

    /** Gives up the rings, and the link beneath them, without waiting for the peer. */
    public void abandonRings(Refusal why) {
        if (rings != null) {
            rings.conduit().abandon(why);
        }
    }

    /** As {@link #abandonRings}, unless that would take the rings of connections that still want theirs. */
    public void abandonRingsIfAlone(Refusal why) {
        if (rings != null && !rings.conduit().sharesFateWithOthers()) {
            abandonRings(why);
        }
    }

    /** Makes {@link #areRingsEmpty} exact before long, since a reader does not report every read. */
    public void askWhatPeerHasRead() {
        if (rings != null) {
            rings.askWhatPeerHasRead();
        }
    }

    /** Whether both applications are known to have read all that the rings have carried. */
    public boolean areRingsEmpty() {
        return rings != null && rings.rx.readable() == 0 && rings.tx.isDrained();
    }

    /** Whether the last CDC has arrived. */
    boolean areRingsSettled() {
        return rings == null || rings.isSettled();
    }

    /** Tells the peer one of {@link Snapshot}'s closing flags, if there are rings. */
    void raise(int flag) {
        if (rings != null) {
            rings.raise(flag);
        }
    }

    /** Once nothing more will pass through the rings, it saves what they hold and releases them. */
    void detachIfOver() {
        if (rings == null || !rings.isOver()) {
            return;
        }
        Refusal cause = rings.state.failure();
        Refusal why = leaveReason == PEER_LEFT && rings.state.isPeerDisabled() ? Refusal.PEER_OFF : leaveReason;
        userTimeout.stop();
        try {
            receiver.detach();
            sender.detach(connection.context());
        } catch (IOException e) {
            sender.discard();
            connection.fail(Refusal.of(e)); // There is no memory to keep the bytes that the rings hold.
        }
        release();
        if (cause != null && cause.isFatal()) {
            connection.fail(cause);
        } else if (cause != null) {
            reportFailure(connection.tcpPath().output());
        }
        connection.onDetached(cause != null ? cause : why);
    }

    private void reportFailure(TcpOutput output) {
        ControlProtocol control = connection.tcpPath().input().control();
        byte[] notice = control == null ? null : control.ringsFailed(sender.offset());
        if (notice != null && output.carriesControl()) {
            output.sendControl(notice);
            try {
                output.flushControl(connection.context()); // If a reset follows, the peer must know the reason first.
            } catch (IOException e) {
                connection.onUnseenError(e);
            }
        }
    }

    /** Gives the memory back. The receiver and the sender must have let go of it. */
    void release() {
        if (rings != null) {
            rings.conduit().release();
            rings = null;
        }
    }
}
