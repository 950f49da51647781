package io.nettysmc.engine.rendezvous;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.linux.ErrnoException;
import io.nettysmc.engine.linux.SocketFile;
import io.nettysmc.engine.linux.UnixSocket;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A name in the {@link SharedDirectory}. Whoever can write there can replace it at any moment, so it knows by
 * {@link #file} which socket it has really listened on or connected to.
 */
public final class DirectoryEntry implements SocketName {
    private final SharedDirectory directory;
    private final String path;
    private boolean held;
    private SocketFile.@Nullable Id file;

    DirectoryEntry(SharedDirectory directory, String path) {
        this.directory = directory;
        this.path = path;
    }

    /** The file of the last {@link #listen} or {@link #connect} that succeeded. */
    SocketFile.Id file() {
        return requireNonNull(file);
    }

    @Override
    public boolean listen(UnixSocket socket) throws IOException {
        directory.sweepIfDue();
        directory.checkUsable();
        try {
            held = socket.listen(path) || (removeIfAbandoned() && socket.listen(path));
            held = held && publish(socket);
            return held;
        } catch (ErrnoException e) {
            throw directory.explain(e);
        }
    }

    private boolean removeIfAbandoned() throws IOException {
        try (SocketFile found = SocketFile.open(path)) {
            boolean abandoned = found != null && found.isAbandoned();
            if (abandoned) {
                SocketFile.remove(path);
            }
            return abandoned;
        }
    }

    /** Returns false if the name no longer leads to {@code listener}. Only a secret that arrives there can tell. */
    private boolean publish(UnixSocket listener) throws IOException {
        UnixSocket visitor = listener.openLike();
        try (SocketFile made = SocketFile.open(path)) {
            if (made == null
                    || connect(visitor, made) != UnixSocket.Answer.CONNECTED
                    || visitor.peerCredentials().pid()
                            != ProcessHandle.current().pid()) {
                return false;
            }
            byte[] secret = Secrets.random().toString().getBytes(StandardCharsets.US_ASCII);
            if (!visitor.send(secret) || !receivesSecret(listener, secret)) {
                return false;
            }
            made.openToAll();
            return true;
        } finally {
            visitor.close();
        }
    }

    /**
     * Whether a connection that waits at {@code listener} brings {@code secret}. Those ahead of it are closed, and
     * their processes try again.
     */
    private static boolean receivesSecret(UnixSocket listener, byte[] secret) throws IOException {
        for (int i = 0; i < UnixSocket.MAX_WAITING; i++) {
            byte[] received = new byte[secret.length];
            UnixSocket accepted = listener.accept();
            if (accepted == null) {
                break;
            }
            try {
                if (accepted.receive(received) == secret.length && Arrays.equals(received, secret)) {
                    return true;
                }
            } finally {
                accepted.close();
            }
        }
        return false;
    }

    @Override
    public UnixSocket.Answer connect(UnixSocket socket) throws IOException {
        try (SocketFile found = SocketFile.open(path)) {
            if (found == null) {
                return UnixSocket.Answer.NOBODY;
            }
            directory.checkUsable();
            return connect(socket, found);
        } catch (ErrnoException e) {
            throw directory.explain(e);
        }
    }

    private UnixSocket.Answer connect(UnixSocket socket, SocketFile target) throws IOException {
        try {
            file = target.id();
            return socket.connect(target.path());
        } catch (ErrnoException e) {
            if (e.errno() != ErrnoException.EACCES) {
                throw e;
            }
            return UnixSocket.Answer.NOBODY; // Its maker has yet to open it to all.
        }
    }

    @Override
    public long password(long secret) {
        return Secrets.hash(new UUID(0, secret), new UUID(file().device(), file().inode()))
                .getMostSignificantBits();
    }

    @Override
    public void release() {
        if (held) {
            held = false;
            SocketFile.remove(path);
        }
    }
}
