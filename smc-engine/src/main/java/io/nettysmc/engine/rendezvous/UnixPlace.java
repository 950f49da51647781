package io.nettysmc.engine.rendezvous;

import io.nettysmc.engine.linux.Rollback;
import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.engine.loop.FdSelector;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A name that both ends know, at which the first to come listens on a Unix socket, and the second connects. */
final class UnixPlace implements Place<LocalPeer> {
    /** Makes a side channel of a connected socket. */
    @FunctionalInterface
    interface Opener {
        SideChannel<LocalPeer> open(UnixSocket socket, boolean listened);
    }

    private final SocketName name;
    private final Opener opener;
    private @Nullable UnixSocket listening;
    private @Nullable Runnable permit;
    private FdSelector.@Nullable Watch watch;

    UnixPlace(SocketName name, Opener opener) {
        this.name = name;
        this.opener = opener;
    }

    @Override
    public boolean await(Visitor<LocalPeer> visitor) throws IOException {
        UnixSocket socket = UnixSocket.open();
        listening = socket;
        permit = visitor.permitToWait(socket.fd());
        if (permit != null && name.listen(socket)) {
            watch = visitor.loop()
                    .watch(socket.fd(), FdSelector.READABLE, visitor.scope(), events -> accept(socket, visitor));
            return true;
        }
        leave();
        return false;
    }

    /** The name is given up at once: if this is not the peer, the ends of another connection may need the name. */
    private void accept(UnixSocket socket, Visitor<LocalPeer> visitor) {
        try (Rollback rollback = new Rollback()) {
            UnixSocket accepted = socket.accept();
            if (accepted != null) {
                rollback.hold(accepted, UnixSocket::close);
                leave();
                visitor.onMet(opener.open(accepted, true), false);
                rollback.commit();
            }
        } catch (IOException e) {
            visitor.onFailure(e);
        }
    }

    @Override
    public boolean join(Visitor<LocalPeer> visitor) throws IOException {
        try (Rollback rollback = new Rollback()) {
            UnixSocket socket = rollback.hold(UnixSocket.open(), UnixSocket::close);
            if (name.connect(socket) != UnixSocket.Answer.CONNECTED) {
                return false;
            }
            visitor.onMet(opener.open(socket, false), true);
            rollback.commit();
            return true;
        }
    }

    @Override
    public void leave() {
        if (watch != null) {
            watch.cancel();
            watch = null;
        }
        if (listening != null) {
            name.release();
            listening.close();
            listening = null;
        }
        if (permit != null) {
            permit.run();
            permit = null;
        }
    }
}
