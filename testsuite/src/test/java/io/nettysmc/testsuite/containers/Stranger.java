package io.nettysmc.testsuite.containers;

import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.engine.rendezvous.DirectoryChannel;
import io.nettysmc.engine.rendezvous.SharedDirectory;
import io.nettysmc.engine.rendezvous.SocketName;
import io.nettysmc.testsuite.support.MockTokens;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A process that has the shared directory, and no part in a connection. It runs in a container. */
final class Stranger {
    private final SocketName name;
    private final UnixSocket listener = UnixSocket.open();
    private final List<UnixSocket> visitors = new ArrayList<>();
    private final List<Integer> descriptors = new ArrayList<>();
    private int numRelayed;

    /** Takes the name at which the ends of a connection from {@code client} meet. */
    Stranger(InetSocketAddress client) throws IOException {
        name = entryFor(client);
        assertThat(name.listen(listener)).isTrue();
    }

    static SocketName entryFor(InetSocketAddress client) {
        return new SharedDirectory(Container.mountedDirectory()).entry(DirectoryChannel.name(client));
    }

    /** Passes every message between the two ends, until one of them leaves. It keeps a copy of any descriptor. */
    void relay() {
        eventually(() -> {
            UnixSocket visitor = listener.accept();
            if (visitor != null) {
                visitors.add(visitor);
            }
            assertThat(visitors).hasSize(2);
        });
        eventually(
                () -> assertThat(pass(0) && pass(1)).as("both ends are there").isFalse());
        name.release();
        listener.close();
        visitors.forEach(UnixSocket::close);
    }

    private boolean pass(int from) throws IOException {
        byte[] message = new byte[MockTokens.MESSAGE];
        while (true) {
            List<Integer> fds = new ArrayList<>();
            int length = visitors.get(from).receive(message, fds);
            if (length <= 0) {
                return length == 0;
            }
            descriptors.addAll(fds);
            numRelayed++;
            visitors.get(1 - from)
                    .send(
                            Arrays.copyOf(message, length),
                            fds.stream().mapToInt(fd -> fd).toArray());
        }
    }

    List<Integer> descriptors() {
        return descriptors;
    }

    int numRelayed() {
        return numRelayed;
    }
}
