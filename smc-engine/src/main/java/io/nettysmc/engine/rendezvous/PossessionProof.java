package io.nettysmc.engine.rendezvous;

import io.nettysmc.engine.linux.EpollWitness;
import io.nettysmc.engine.linux.Linux;
import io.nettysmc.engine.linux.TcpSockets;
import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.stream.TcpSocket;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The proof within one network namespace, which writes nothing to the TCP stream. Each end passes an
 * {@link EpollWitness} for its TCP socket, and the kernel says which socket the other end's must be.
 *
 * <p>A witness is good for one Unix connection only, so a stranger in the middle cannot pass it on. The end that
 * connected gives its Unix socket a random name, and the witness's data are that name and which end made it. No other
 * socket can have the name while that end holds it, which it does until its witness is revoked.
 */
final class PossessionProof implements Proof {
    private static final String VISITOR = "netty-smc/visitor/";
    private static final Refusal NOT_THE_HOLDER = new Refusal(
            Reason.PEER_UNPROVEN,
            "A process that does not hold the connection's other end came to its meeting, and was given nothing of use."
                    + " Find it with ss -xp.");

    private final TcpSocket tcpSocket;
    private final Endpoints ends;
    private final UnixSocket channel;
    private final boolean listened;
    private final Steps steps;
    /**
     * Whether the other process could stop this one anyway, so that the loop may risk being blocked by it. On busy
     * cores another thread can take longer to start than a short connection lasts.
     */
    private final boolean trusted;
    /** The number in the name of the end that connected. */
    private long visitor;

    private @Nullable EpollWitness witness;
    private boolean heard;
    private Progress progress = Progress.UNKNOWN;

    PossessionProof(TcpSocket tcpSocket, Endpoints ends, UnixSocket channel, boolean listened, Steps steps)
            throws IOException {
        this.tcpSocket = tcpSocket;
        this.ends = ends;
        this.channel = channel;
        this.listened = listened;
        this.steps = steps;
        this.trusted = channel.peerCredentials().canSignalThisProcess();
    }

    static String visitorName(long number) {
        return VISITOR + HexFormat.of().toHexDigits(number);
    }

    /** Only one name has each number, or a stranger could hold another with the peer's. */
    private static long numberIn(String name) throws Refusal {
        try {
            long number = Long.parseLong(name, VISITOR.length(), name.length(), 16);
            if (number >= 0 && name.equals(visitorName(number))) {
                return number;
            }
        } catch (NumberFormatException | IndexOutOfBoundsException ignored) {
            // It is no visitor's name.
        }
        throw NOT_THE_HOLDER;
    }

    static long data(long visitor, boolean listened) {
        return visitor << 1 | (listened ? 1 : 0);
    }

    @Override
    public Progress progress() {
        return progress;
    }

    @Override
    public TokenState state() {
        return TokenState.NONE;
    }

    /** The end that connected speaks first, so the other has learnt its name by now. */
    @Override
    public int[] credentials() throws IOException {
        if (!listened) {
            visitor = Linux.random() >>> 1;
            channel.bind(visitorName(visitor));
        }
        witness = new EpollWitness(tcpSocket.fd(), data(visitor, listened), channel.fd(), tcpSocket::onWitnessed);
        return new int[] {witness.fd()};
    }

    @Override
    public void onMessage(TokenState theirs, List<Integer> fds, Steps.Step onProgress) throws IOException {
        if (heard) {
            return;
        }
        heard = true;
        if (listened) {
            visitor = numberIn(channel.peerName());
        }
        if (fds.size() != 1) {
            throw NOT_THE_HOLDER;
        }
        int passed = fds.get(0);
        long expected = data(visitor, !listened);
        if (trusted) {
            boolean holder = isHolder(passed, expected);
            if (holder) {
                fds.clear();
                Linux.close(passed);
            }
            onChecked(holder, () -> {}); // The meeting goes on when this returns.
            return;
        }
        steps.offLoop(() -> {
            try {
                boolean holder = isHolder(passed, expected);
                return () -> onChecked(holder, onProgress);
            } finally {
                Linux.close(passed);
            }
        });
        fds.clear();
    }

    private boolean isHolder(int passed, long data) throws IOException {
        try {
            long inode = ends.peerInode();
            if (inode != TcpSockets.NONE) {
                return EpollWitness.shows(passed, inode, data);
            }
            throw TcpSockets.canAnswer()
                    ? new Refusal(Reason.PEER_CLOSED, "The other end of the connection has been closed.")
                    : new Refusal(
                            Reason.PEER_UNPROVEN,
                            "The kernel does not say which socket is a TCP connection's other end. Load tcp_diag, and"
                                    + " allow AF_NETLINK, which SELinux calls netlink_tcpdiag_socket. gVisor cannot"
                                    + " say, and so has no shared memory.");
        } catch (FileNotFoundException | FileSystemException e) {
            throw new Refusal(
                    Reason.OUT_OF_RESOURCES,
                    "The peer's proof cannot be read in /proc/self/fdinfo. Mount /proc, and check ulimit -n. An old"
                            + " kernel also hides it from a JVM that has been given capabilities.");
        }
    }

    private void onChecked(boolean holder, Steps.Step onProgress) throws IOException {
        if (!holder) {
            // A peer that gives up closes the channel before it revokes its witness, and is no stranger.
            throw channel.hasPeerLeft() ? new EOFException() : NOT_THE_HOLDER;
        }
        progress = Progress.COMPLETE;
        onProgress.run();
    }

    @Override
    public void close() {
        EpollWitness given = witness;
        witness = null;
        if (given != null) {
            given.revoke(trusted);
        }
    }
}
