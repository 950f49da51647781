package io.nettysmc.engine.rendezvous;

import io.nettysmc.engine.linux.Rollback;
import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.Owner;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.stream.Connection;
import io.nettysmc.engine.stream.ControlProtocol;
import java.io.IOException;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * Finds the other end of a TCP connection in another network namespace of this host, at a socket in the
 * {@link SharedDirectory}. The socket is named after the client's address alone, since behind a service address the
 * ends disagree on the server's. A {@link Meeting} then tests whoever is there.
 */
public final class DirectoryRendezvous implements Rendezvous, MeetingPlace.Listener, Meeting.Listener {
    private final SharedDirectory directory;
    private final DirectoryEntry entry;
    private final Rendezvous.Listener<LocalPeer> listener;
    private final Meeting.Subject subject;
    private final MeetingPlace place;
    private @Nullable Meeting meeting;

    /** Whether it has been started, and does not only probe. */
    private boolean searching;

    /** Why the last end that this search met was not the peer. */
    private @Nullable Refusal mismatch;

    public DirectoryRendezvous(
            SharedDirectory directory, Connection connection, Endpoints ends, Rendezvous.Listener<LocalPeer> listener) {
        this.directory = directory;
        this.entry = directory.entry(name(ends.clientAddress()));
        this.listener = listener;
        this.subject = new Meeting.Subject(connection, ends, new Tokens(connection, ends.client()), new Proofs(), this);
        this.place = new MeetingPlace(entry, this);
    }

    /** The same in every version, so that ends of different versions meet and can say so. */
    public static String name(InetSocketAddress client) {
        return "netty-smc/" + UnixRendezvous.part(client);
    }

    @Override
    public void attach(Loop target) {
        place.moveTo(target);
        subject.tokens().attach(target);
    }

    @Override
    public void detach() {
        place.moveTo(null);
        subject.tokens().detach();
    }

    @Override
    public void start(boolean required) throws IOException {
        searching = true;
        mismatch = null;
        place.reset(required);
        if (meeting == null) {
            place.listenOrJoin();
        }
    }

    @Override
    public void probe() throws IOException {
        if (meeting == null) {
            place.tryJoin();
        }
    }

    @Override
    public boolean mayMissPeer() {
        return meeting == null;
    }

    @Override
    public void cancel() {
        searching = false;
        place.cancel();
        endMeeting();
    }

    private void endMeeting() {
        if (meeting != null) {
            meeting.close();
            meeting = null;
        }
    }

    @Override
    public @Nullable Refusal hindrance() {
        return mismatch != null ? mismatch : place.hindrance();
    }

    @Override
    public ControlProtocol controlProtocol() {
        return subject.proofs();
    }

    @Override
    public void onWoken() throws IOException {
        if (meeting != null) {
            meeting.advance();
        }
    }

    @Override
    public Owner owner() {
        return listener.owner();
    }

    @Override
    public boolean onMet(UnixSocket socket, boolean listened) throws IOException {
        place.cancel();
        try (Rollback rollback = new Rollback()) {
            Meeting begun = rollback.hold(new Meeting(subject, place.loop(), entry.file(), listened), Meeting::close);
            begun.start(socket);
            meeting = begun;
            rollback.commit();
            return true;
        }
    }

    @Override
    public void onMatched() throws Refusal {
        listener.onPeerFound();
    }

    /** Pids and uids mean nothing across namespaces, so the peer's account is the address that TCP has proven. */
    @Override
    public void onProven(UnixSocket socket) throws IOException {
        meeting = null;
        Object account = subject.ends().remote().getAddress();
        listener.onPeerProven(new LocalPeer(socket, new PeerProcess(socket.peerCredentials(), account, directory)));
    }

    @Override
    public void onMismatch(@Nullable Refusal why) {
        endMeeting();
        if (why != null) {
            mismatch = why;
        }
        if (searching) {
            place.retryLater();
        }
    }

    @Override
    public void onFailure(IOException cause) {
        listener.onFailure(cause);
    }
}
