package io.nettysmc.engine.rendezvous;

import io.nettysmc.engine.linux.SocketFile;
import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.engine.stream.Connection;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The side channel between network namespaces of one host: a Unix socket in the {@link SharedDirectory}. It is named
 * after the client's address alone, since behind a service address the ends disagree on the server's. A client hears
 * a server's answer only after an {@link AddressCheck}.
 */
public final class DirectoryChannel extends UnixChannel {
    private final SharedDirectory directory;
    private final Endpoints ends;
    private final TokenExchange tokens;
    private final UUID binding;
    /** At a client. */
    private @Nullable AddressCheck addressCheck;
    /** At a server. */
    private boolean datagramSent;

    private DirectoryChannel(
            SharedDirectory directory, Endpoints ends, TokenExchange tokens, UnixSocket socket, UUID binding) {
        super(socket);
        this.directory = directory;
        this.ends = ends;
        this.tokens = tokens;
        this.binding = binding;
    }

    /** Looks for the peer in {@code directory}. */
    public static Rendezvous rendezvous(
            SharedDirectory directory, Connection connection, Endpoints ends, Rendezvous.Listener<LocalPeer> listener) {
        DirectoryEntry entry = directory.entry(name(ends.clientAddress()));
        TokenExchange tokens = new TokenExchange(connection);
        UnixPlace place = new UnixPlace(
                entry,
                (socket, listened) -> new DirectoryChannel(
                        directory, ends, tokens, socket, binding(entry.file(), ends.client() == listened)));
        return new Search<>(connection, ends, place, tokens, listener);
    }

    /** The same in every version, so that ends of different versions meet and can say so. */
    public static String name(InetSocketAddress client) {
        return "netty-smc/" + Endpoints.inHex(client);
    }

    /** A stranger who relays meets the ends at different sockets, or listens for both. So their bindings differ. */
    private static UUID binding(SocketFile.Id file, boolean clientListened) {
        return new UUID(file.device() << 1 | (clientListened ? 1 : 0), file.inode());
    }

    @Override
    Proof newProof(Steps steps) throws IOException {
        return new TokenProof(ends, tokens, binding);
    }

    @Override
    public Proof open(Steps steps, Receiver receiver) throws IOException {
        if (!ends.client()) {
            return super.open(steps, receiver);
        }
        addressCheck = new AddressCheck(ends, steps, receiver);
        addressCheck.listen();
        return super.open(steps, addressCheck);
    }

    @Override
    public void send(MeetingMessage message, int... fds) throws IOException {
        if (!ends.client() && !datagramSent && message.tokens().hasEcho()) {
            datagramSent = true;
            AddressCheck.send(ends, message);
        }
        super.send(message, fds);
    }

    /** Pids and uids mean nothing across namespaces, so the peer's account is the address that TCP has proven. */
    @Override
    PeerProcess process() throws IOException {
        return new PeerProcess(socket.peerCredentials(), ends.remote().getAddress(), directory);
    }

    @Override
    public void close() {
        if (addressCheck != null) {
            addressCheck.close();
        }
        super.close();
    }
}
