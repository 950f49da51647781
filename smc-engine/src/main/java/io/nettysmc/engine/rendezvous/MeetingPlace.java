package io.nettysmc.engine.rendezvous;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.linux.Disposal;
import io.nettysmc.engine.linux.Rollback;
import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.engine.loop.FdSelector;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.LoopTimer;
import io.nettysmc.engine.loop.Owner;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Joins two ends by a Unix socket at a name that both know. The first to come listens, and the second connects. */
final class MeetingPlace {
    /** An end that can neither listen nor join looks again after this, and then at twice the interval. */
    private static final long FIRST_RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    private static final long SLOWEST_RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(320);

    /** Hears of whoever is met, who may be anybody. */
    interface Listener {
        Owner owner();

        /**
         * Returns whether it has taken the socket over, having called {@link #cancel}. If not, an end that has
         * {@code listened} goes on listening.
         */
        boolean onMet(UnixSocket socket, boolean listened) throws IOException;

        void onFailure(IOException cause);
    }

    private final SocketName name;
    private final Listener listener;
    private final LoopTimer retry;
    private final DescriptorPermit permit;
    private boolean required;
    private long retryNanos;
    private @Nullable Loop loop;
    private @Nullable UnixSocket listening;
    private FdSelector.@Nullable Watch watch;

    MeetingPlace(SocketName name, Listener listener) {
        this.name = name;
        this.listener = listener;
        this.retry = new LoopTimer(listener.owner(), this::retry);
        this.permit = new DescriptorPermit(listener.owner(), this::giveWay);
    }

    void moveTo(@Nullable Loop target) {
        loop = target;
    }

    Loop loop() {
        return requireNonNull(loop);
    }

    /** Begins a search, which {@link #listenOrJoin} carries out. */
    void reset(boolean fabricRequired) {
        required = fabricRequired;
        retryNanos = FIRST_RETRY_NANOS;
    }

    /** See {@link Rendezvous#hindrance}. */
    @Nullable
    Refusal hindrance() {
        return required ? null : permit.refusal();
    }

    /** Joins whoever is waiting, or waits until {@link #cancel}. */
    void listenOrJoin() throws IOException {
        checkDisposal();
        UnixSocket socket = UnixSocket.open();
        listening = socket;
        if ((required || permit.tryAcquire(loop(), socket.fd())) && name.listen(socket)) {
            watch = loop().watch(socket.fd(), FdSelector.READABLE, listener.owner(), events -> onAcceptable(socket));
        } else {
            cancel();
            if (!tryJoin()) {
                retryLater();
            }
        }
    }

    void retryLater() {
        loop().schedule(retry, retryNanos);
        retryNanos = Math.min(2 * retryNanos, SLOWEST_RETRY_NANOS);
    }

    private void giveWay() {
        onAcceptable(requireNonNull(listening));
        if (listening != null) {
            cancel();
            retryLater();
        }
    }

    private void retry() {
        try {
            listenOrJoin();
        } catch (IOException e) {
            listener.onFailure(e);
        }
    }

    /** Joins whoever is waiting, and returns whether somebody was. */
    boolean tryJoin() throws IOException {
        checkDisposal();
        try (Rollback rollback = new Rollback()) {
            UnixSocket socket = rollback.hold(UnixSocket.open(), UnixSocket::close);
            boolean met = name.connect(socket) == UnixSocket.Answer.CONNECTED && listener.onMet(socket, false);
            if (met) {
                rollback.commit();
            }
            return met;
        }
    }

    private void onAcceptable(UnixSocket socket) {
        try (Rollback rollback = new Rollback()) {
            checkDisposal();
            UnixSocket accepted = socket.accept();
            if (accepted != null && listener.onMet(rollback.hold(accepted, UnixSocket::close), true)) {
                rollback.commit();
            }
        } catch (IOException e) {
            listener.onFailure(e);
        }
    }

    /** Refuses to meet while too many descriptors wait to be closed, since whoever is met could pass more. */
    private static void checkDisposal() throws Refusal {
        if (Disposal.pending() >= Disposal.MAX_PENDING) {
            throw new Refusal(
                    Reason.OUT_OF_RESOURCES,
                    "A process on this host has passed descriptors that will not close, and " + Disposal.MAX_PENDING
                            + " are waiting. End that process.");
        }
    }

    void cancel() {
        retry.cancel();
        permit.release();
        if (watch != null) {
            watch.cancel();
            watch = null;
        }
        if (listening != null) {
            name.release();
            listening.close();
            listening = null;
        }
    }
}
