package io.nettysmc.agent.emulation;

import io.nettysmc.engine.LateSocket;
import io.nettysmc.engine.SmcEngine;
import io.nettysmc.engine.linux.ErrnoException;
import io.nettysmc.engine.linux.SocketOptions;
import io.nettysmc.engine.monitor.AgentState;
import io.nettysmc.engine.settings.Mode;
import io.nettysmc.engine.settings.SocketSettings;
import io.nettysmc.engine.shared.SharedSocket;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Decides who has the stream of one of the application's sockets. The kernel has it, and its calls are only counted,
 * until it is time to look for the peer. Then the engine <b>adopts</b> it between two calls, and gives it back if the
 * attempt fails. Any other descriptor that an epoll instance watches has one too, and stays UNCONNECTED. Any thread.
 *
 * <pre>
 *  UNCONNECTED --&gt; KERNEL &lt;--&gt; ADOPTING --&gt; ADOPTED
 *                     ^--------------------------+        (any to BARRED, for good)
 * </pre>
 *
 * <p>A socket that has been silent for 100 ms is adopted too, since the peer of a {@code required} end is silent. A
 * thread that is blocked in a read is first made to try again, by the signal that the JDK uses for a close.
 */
final class AppSocket {
    static final Refusal UNKNOWN_WAIT = barring("The socket is waited for in a way that the agent cannot follow.");
    private static final Refusal CONCURRENT = barring("Two threads wrote or read the socket at the same time.");
    private static final Refusal NOT_TCP = barring("The socket is not TCP.");
    private static final Refusal ENDING = barring("The connection is closing, or has been reset.");

    private static final long PAUSE_NANOS = TimeUnit.MICROSECONDS.toNanos(50);

    /** A socket that is still connecting after so many checks is left alone until it has traffic. */
    private static final int MAX_SILENT_CHECKS = 200;

    private enum State {
        UNCONNECTED,
        KERNEL,
        /** Only while the monitor is held. A call that finds this, having begun, waits for the monitor. */
        ADOPTING,
        ADOPTED,
        BARRED
    }

    final int fd;
    final SocketSettings settings = Engine.newSettings();
    final KernelCalls calls = new KernelCalls();
    final Interests interests = new Interests();

    // Written under this.
    volatile boolean blocking = true;
    volatile @Nullable SharedSocket adopted;
    volatile @Nullable SpliceBuffer spliced;
    private volatile State state = State.UNCONNECTED;
    private volatile @Nullable Kind kind;
    private volatile boolean closing;

    /** Whether it is to be adopted as soon as no call is under way. */
    private volatile boolean wanted;

    /** The traffic at which the engine is next asked. */
    private volatile long nextLook = Long.MAX_VALUE;

    // Guarded by this.
    boolean outputShut;
    boolean registered;
    private @Nullable LateSocket late;
    private Refusal whyBarred = ENDING;
    private boolean client;
    private int numSilentChecks;

    /** Whom its SYN is marked for, until the engine has the socket. */
    private @Nullable InetAddress markedFor;

    AppSocket(int fd) {
        this.fd = fd;
    }

    static Refusal barring(String sentence) {
        return new Refusal(Reason.DISABLED, sentence);
    }

    /** It is about to connect to {@code server}, or with null has been accepted. */
    synchronized void onOpened(Kind user, @Nullable InetSocketAddress server) {
        SmcEngine engine = Engine.get();
        if (state != State.UNCONNECTED || engine == null || (user == Kind.NETTY && !LateSocket.isTcp(fd))) {
            return;
        }
        kind = user;
        client = server != null;
        blocking &= user != Kind.NETTY;
        state = State.KERNEL;
        calls.setCounted(true);
        engine.onOpened(fd);
        if (server != null) {
            engine.beforeConnect(fd, server, settings);
            markedFor = settings.markedAt == SocketSettings.NOT_MARKED ? null : server.getAddress();
        }
        wanted = settings.mode == Mode.REQUIRED || settings.upgradeThreshold == 0;
        scheduleLook();
        Engine.loops().watchdog().add(this::checkSilence);
    }

    private void scheduleLook() {
        int chosen = settings.upgradeThreshold;
        int usual = SocketSettings.DEFAULT_UPGRADE_THRESHOLD;
        long interval = chosen == SocketSettings.LEARNT ? usual : Math.max(1, Math.min(chosen, usual));
        // A mark must go as soon as the socket has connected.
        nextLook = markedFor != null ? 0 : calls.traffic() + interval;
    }

    boolean writesBlock() {
        return blocking || kind == Kind.SOCKET;
    }

    /** Returns the socket that is to take the call. With null the kernel does, and {@link #end} must follow. */
    @Nullable
    SharedSocket begin(Call call) throws IOException {
        SharedSocket socket = adopted;
        return socket != null && !socket.isIdle() ? socket : beginUnlessMoved(call);
    }

    private @Nullable SharedSocket beginUnlessMoved(Call call) throws IOException {
        boolean blocks = blocking || call == Call.POLL_IN;
        while (true) {
            SharedSocket socket = adopted;
            if (socket != null) {
                if (!socket.isIdle() || !tryGiveBack(socket)) {
                    return socket;
                }
            } else if (wanted && call != Call.POLL_OUT && adoptIfWanted() && mayPause(call)) {
                LockSupport.parkNanos(PAUSE_NANOS);
            } else if (!calls.tryBegin(call, blocks)) {
                return barUnlessAdopted(CONCURRENT);
            } else if (state == State.ADOPTING || state == State.ADOPTED) {
                calls.end(call, 0);
                awaitMonitor();
            } else {
                return null;
            }
        }
    }

    private boolean mayPause(Call call) {
        return settings.mode == Mode.REQUIRED || (call.isInput() && calls.takePause());
    }

    /** An adopter says so and then looks for calls. A call says so and then looks for an adopter, here too. */
    void end(Call call, long result) throws IOException {
        calls.end(call, result);
        if (state == State.ADOPTING) {
            awaitMonitor();
        }
        if (calls.traffic() >= nextLook) {
            look();
        }
        if (wanted && call != Call.POLL_OUT) {
            adoptIfWanted();
        }
    }

    private synchronized void awaitMonitor() {}

    private synchronized void look() throws IOException {
        if (kind == Kind.NETTY && !registered) {
            barUnlessAdopted(UNKNOWN_WAIT);
        }
        if (state != State.ADOPTED) {
            LateSocket prepared = prepare();
            calls.tell(prepared);
            wanted |= prepared != null && prepared.isDue();
        }
        scheduleLook();
    }

    /** Passes on the counts that are waiting for the next look. */
    synchronized void tellCounts() {
        if (calls.traffic() > 0 && state != State.ADOPTED && kind != null) {
            calls.tell(state == State.KERNEL ? late : null);
        }
    }

    /** Returns null unless the kernel has a stream that the engine could take. */
    private @Nullable LateSocket prepare() throws IOException {
        SmcEngine engine = Engine.get();
        if (late == null && state == State.KERNEL && engine != null && (registered || kind != Kind.NETTY)) {
            try {
                if (!LateSocket.isTcp(fd)) {
                    throw NOT_TCP;
                }
                LateSocket made = LateSocket.of(engine, fd, client, settings);
                if (made != null) {
                    markedFor = null;
                    calls.catchUp(made);
                    late = made;
                } else if (calls.traffic() > 0) {
                    throw ENDING;
                }
            } catch (Refusal why) {
                barUnlessAdopted(why);
            }
        }
        return state == State.KERNEL ? late : null;
    }

    /** A peer that requires a fabric sends nothing by TCP, so only the engine can hear from it. */
    private synchronized boolean checkSilence() {
        if (state != State.KERNEL || calls.traffic() > 0 || numSilentChecks++ > MAX_SILENT_CHECKS) {
            return false;
        }
        try {
            wanted |= numSilentChecks > 1;
            adoptIfWanted();
        } catch (Throwable t) {
            onFault(t);
        }
        return state == State.KERNEL;
    }

    /** Returns whether only another call has kept it from being adopted. */
    synchronized boolean adoptIfWanted() throws IOException {
        LateSocket prepared = wanted ? prepare() : null;
        if (prepared == null) {
            return false;
        }
        if (prepared.whyBarred() != null) {
            wanted = false; // Each later look asks again.
            return false;
        }
        state = State.ADOPTING;
        try {
            if (calls.isAnyUnderWay()) {
                calls.interruptReader();
                return true;
            }
            calls.tell(prepared);
            SharedSocket socket = adopt(prepared);
            wanted = false;
            adopted = socket;
            state = State.ADOPTED;
            calls.setCounted(false);
            interests.moveToEngine(fd, socket);
            if (outputShut) {
                repeatShutdown(socket);
            }
            return false;
        } finally {
            if (state == State.ADOPTING) {
                state = State.KERNEL;
            }
        }
    }

    private SharedSocket adopt(LateSocket prepared) throws IOException {
        AppEpoll epoll = interests.likeliest();
        try {
            return Engine.loops().adopt(prepared, epoll == null ? null : epoll.selector(), Fault.RESET::tell);
        } catch (Throwable t) {
            if (blocking) {
                LateSocket.makeBlocking(fd); // Otherwise its writes would return early.
            }
            throw t;
        }
    }

    /** The kernel refuses a second shutdown once the peer has ended too, though bytes may still be unread. */
    private static void repeatShutdown(SharedSocket socket) throws IOException {
        try {
            socket.stream().shutdown(/* ofInput= */ false, /* ofOutput= */ true);
        } catch (IOException e) {
            if (!ErrnoException.is(e, ErrnoException.ENOTCONN)) {
                throw e;
            }
        }
    }

    private synchronized boolean tryGiveBack(SharedSocket socket) throws IOException {
        if (adopted != socket) {
            return true;
        }
        if (closing || spliced != null) {
            return false;
        }
        interests.addToKernel(fd); // First, since it may fail.
        if (!socket.tryGiveBack()) {
            interests.removeFromKernel(fd);
            return false;
        }
        onGivenBack(State.KERNEL);
        return true;
    }

    private void onGivenBack(State next) throws IOException {
        try {
            if (blocking && !closing) {
                LateSocket.makeBlocking(fd);
            }
            calls.setCounted(!closing);
        } finally {
            state = next;
            adopted = null;
        }
    }

    /** Leaves it to the kernel for good, as plain TCP. See {@link SharedSocket#giveBack}. */
    void giveBack(Refusal why) throws IOException {
        SharedSocket socket = barUnlessAdopted(why);
        while (socket != null && socket.isIdle() && tryGiveBack(socket)) {
            socket = barUnlessAdopted(why);
        }
        if (socket != null) {
            socket.giveBack();
            synchronized (this) {
                whyBarred = why;
                onGivenBack(State.BARRED);
                if (!closing) {
                    interests.addToKernel(fd);
                }
            }
        }
    }

    /** One step, so that no adoption can follow a call that was left to the kernel. Returns null if it is barred. */
    synchronized @Nullable SharedSocket barUnlessAdopted(Refusal why) {
        if (state != State.ADOPTED && state != State.BARRED) {
            state = State.BARRED;
            whyBarred = why;
            wanted = false;
            removeMark();
        }
        return adopted;
    }

    private void removeMark() {
        try {
            if (markedFor != null) {
                LateSocket.removeMark(fd, markedFor);
            }
        } catch (Throwable ignored) {
            // The heap is full. The mark is a hop limit like any other, and harms no packet.
        }
        markedFor = null;
    }

    /** No adoption and no return to the kernel follows this. Returns the socket if the engine has it. */
    synchronized @Nullable SharedSocket beginClosing() {
        if (!closing) {
            closing = true;
            markedFor = null;
            try {
                calls.setCounted(false);
                tellCounts();
                if (late != null && adopted == null) {
                    late.onClosed();
                }
            } catch (Throwable ignored) {
                // Only the counts are lost.
            }
        }
        return barUnlessAdopted(ENDING);
    }

    /** Whether the engine has closed the descriptor, so that this record is no longer its number's. */
    boolean isNumberFree() {
        SharedSocket socket = closing ? adopted : null;
        return socket != null && !socket.isOpen();
    }

    /** See {@link Descriptors#onFault}. */
    @Nullable
    SharedSocket onFault(Throwable fault) {
        SharedSocket socket = barUnlessAdopted(Fault.BARRED);
        if (socket == null) {
            Fault.STAYS_ON_TCP.tell(fault);
        } else {
            socket.fail(fault);
        }
        return socket;
    }

    /** Null unless the engine knows the socket, and may yet adopt it or has. */
    synchronized @Nullable SocketOptions options() {
        return late == null || state == State.BARRED
                ? null
                : late.socket().info().options();
    }

    /** For a socket that no loop has listed. Null if no hook has seen it connect. */
    synchronized AgentState.@Nullable PlainSocket describe() {
        if (state == State.UNCONNECTED) {
            return null;
        }
        Refusal why = state == State.BARRED ? whyBarred : closing ? ENDING : LateSocket.whyWaiting(late);
        return new AgentState.PlainSocket(why.reason().name(), why.sentence(), calls.bytesRead(), calls.bytesWritten());
    }
}
