package io.nettysmc.testsuite.support;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.channel.DataPath;
import java.net.InetSocketAddress;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Both ends of a connection within this process. */
public record Pair(End client, End server) {
    /** Connects to a new listener. */
    public static Pair connect(Node client, Node server) {
        return connect(client, server, server.listen());
    }

    public static Pair connect(Node client, Node server, InetSocketAddress address) {
        return new Pair(client.connect(address), server.accept());
    }

    /** Connects, and waits until both ends are on the fabric, with no byte sent. */
    public static Pair upgraded(Node client, Node server) {
        return connect(client.eager(), server.eager()).awaitPath(client.fabric().path());
    }

    public Pair awaitPath(DataPath path) {
        client.awaitPath(path);
        server.awaitPath(path);
        return this;
    }

    /** Sends {@code length} bytes each way at once, and waits until all that was ever sent has arrived. */
    public Pair exchange(int length) {
        client.send(length);
        server.send(length);
        server.awaitReceived(client.sent());
        client.awaitReceived(server.sent());
        return this;
    }

    /** Keeps the connection busy until both ends are on {@code path}. */
    public Pair exchangeUntil(DataPath path) {
        eventually(() -> {
            exchange(16 * KIB);
            assertThat(List.of(client.smc().dataPath(), server.smc().dataPath()))
                    .as(this::toString)
                    .containsOnly(path);
        });
        return this;
    }

    /** Shows that bytes really take a fabric, both ways. A small message needs no detour by TCP. */
    public Pair assertUsesFabric() {
        eventually(() -> {
            exchange(1);
            long atClient = client.receivedByFabric();
            long atServer = server.receivedByFabric();
            exchange(100);
            assertThat(client.receivedByFabric() - atClient).as(this::toString).isEqualTo(100);
            assertThat(server.receivedByFabric() - atServer).as(this::toString).isEqualTo(100);
        });
        return this;
    }

    /** The abstract Unix socket at which the ends meet on one host. Anybody can work it out from their addresses. */
    public String meetingName() {
        return Stream.of(server.channel().remoteAddress(), server.channel().localAddress())
                .map(end -> HexFormat.of().formatHex(end.getAddress().getAddress()) + ':' + end.getPort())
                .collect(Collectors.joining("/", "netty-smc/", ""));
    }
}
