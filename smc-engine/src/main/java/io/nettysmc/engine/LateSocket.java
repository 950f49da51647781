package io.nettysmc.engine;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.linux.InetSocket;
import io.nettysmc.engine.rendezvous.Endpoints;
import io.nettysmc.engine.rendezvous.Syn;
import io.nettysmc.engine.settings.Mode;
import io.nettysmc.engine.settings.SocketSettings;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.status.Status;
import io.nettysmc.engine.status.Traffic;
import io.nettysmc.engine.upgrade.KernelUpgrade;
import io.nettysmc.engine.upgrade.Negotiation;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * A connected socket that its application reads and writes by the kernel's own calls, and counts. The engine takes the
 * stream only for an attempt to move, and keeps it only if that succeeds. One thread at a time.
 */
public final class LateSocket {
    private final InetSocket kernel;
    private final SmcSocket socket;
    private final KernelUpgrade upgrade;
    private final Endpoints ends;

    private LateSocket(SmcEngine engine, InetSocket kernel, Endpoints ends, SocketSettings settings)
            throws IOException {
        SmcSockets.takeOverOptions(kernel, settings);
        this.kernel = kernel;
        this.ends = ends;
        this.socket = new SmcSocket(kernel, ends.remote(), ends.client(), settings, null);
        this.upgrade = new KernelUpgrade(socket.upgrade, engine.budget, ends, this::knowsOffsets);
        socket.syn.onConnected(kernel.fd(), ends.remote().getAddress(), settings.markedAt);
    }

    /**
     * Returns null if the TCP socket {@code fd} is not connected. One that the settings file or a rule keeps on TCP no
     * longer requires a fabric.
     *
     * @throws Refusal if no fabric is required, and none could reach its peer
     */
    public static @Nullable LateSocket of(SmcEngine engine, int fd, boolean client, SocketSettings settings)
            throws IOException {
        InetSocket kernel = InetSocket.wrapTcp(fd);
        InetSocketAddress remote = kernel.remoteAddress();
        if (remote == null) {
            return null;
        }
        Endpoints ends = new Endpoints(kernel.localAddress(), remote, client);
        if (settings.mode == Mode.REQUIRED) {
            Refusal exemption = engine.process
                    .monitor
                    .policyOfSettings()
                    .whyBarred(remote.getAddress(), ends.serverAddress().getPort());
            if (exemption != null) {
                settings.mode = Mode.AUTO; // For good, since a connection that has used TCP cannot require a fabric.
            }
        }
        if (settings.mode != Mode.REQUIRED && !engine.mayReach(ends, settings)) {
            throw Negotiation.NO_FABRIC;
        }
        return new LateSocket(engine, kernel, ends, settings);
    }

    /** Whether {@code fd} is an open TCP socket. */
    public static boolean isTcp(int fd) {
        return InetSocket.isTcp(fd);
    }

    /**
     * Undoes what {@link #attach} has done to the descriptor of a socket that blocks, once it is the kernel's again.
     */
    public static void makeBlocking(int fd) throws IOException {
        InetSocket.wrapTcp(fd).setBlocking(true);
    }

    /** Undoes {@link SmcEngine#beforeConnect} for a socket of which none will be made. */
    public static void removeMark(int fd, InetAddress server) {
        Syn.unmark(fd, server);
    }

    /** How much traffic a read or write of so many bytes counts as, toward the threshold. */
    public static long trafficOf(long bytes) {
        return KernelUpgrade.trafficOf(bytes);
    }

    /** Why a socket is on TCP between its attempts, or with null before it has been made. */
    public static Refusal whyWaiting(@Nullable LateSocket late) {
        Refusal why = late == null ? null : late.whyBarred();
        if (why == null && late != null) {
            why = late.socket.info().status().refusal();
        }
        return why != null ? why : requireNonNull(Status.NOT_YET.refusal());
    }

    /** Null if the operator lets it move now. The kill switch spares one that requires a fabric. */
    public @Nullable Refusal whyBarred() {
        return socket.info().settings().mode == Mode.REQUIRED
                ? null
                : ProcessState.CURRENT
                        .monitor
                        .policy()
                        .whyBarred(
                                ends.remote().getAddress(), ends.serverAddress().getPort());
    }

    private boolean knowsOffsets() {
        Traffic counted = socket.connection.traffic();
        try {
            return !socket.connection.tcpPath().isAllPlain()
                    || kernel.mayHaveCarried(counted.tcpBytesRead(), counted.tcpBytesWritten());
        } catch (IOException e) {
            return false;
        }
    }

    public InetSocket kernel() {
        return kernel;
    }

    public SmcSocket socket() {
        return socket;
    }

    /** Takes note of what the kernel's calls have carried since the last note. */
    public void count(long bytesRead, long numReads, long bytesWritten, long numWrites, long traffic) {
        socket.reader().skip(bytesRead, numReads);
        socket.writer().skip(bytesWritten, numWrites);
        upgrade.addTraffic(traffic);
    }

    /** Whether it is time for an attempt, and so to {@link #attach}. */
    public boolean isDue() {
        return upgrade.isDue();
    }

    /** Takes the stream. No call to the kernel is under way, and all have been {@linkplain #count counted}. */
    public void attach(SmcLoop loop, SmcSocket.Listener listener) throws IOException {
        kernel.setBlocking(false);
        socket.attach(loop, listener);
        upgrade.onStarted();
    }

    /** Whether the engine has no use for the stream now, so that the socket may be detached at once. */
    public boolean isIdle() {
        return upgrade.isIdle();
    }

    /** The application is closing the descriptor, while the kernel has the stream. */
    public void onClosed() {
        kernel.disown();
        upgrade.onClosed();
    }
}
