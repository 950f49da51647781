package io.nettysmc.testsuite.status;

import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.channel.DataPath;
import io.nettysmc.engine.linux.Disposal;
import io.nettysmc.engine.linux.InetSocket;
import io.nettysmc.engine.linux.Linux;
import io.nettysmc.engine.linux.SocketOptions;
import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Namespaces;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Peer;
import io.nettysmc.testsuite.support.Tool;
import io.nettysmc.testsuite.support.Waiting;
import io.nettysmc.testsupport.Launchers;
import io.nettysmc.testsupport.OpenFiles;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The kill switch works whoever else is at a service's status socket, and the command tells what happened. */
class StatusVisitorsTest {
    /** A user that nothing else runs as. */
    private static final List<String> AS_ANOTHER_USER = Launchers.asUser(65501);

    private static final int SO_LINGER = 13;

    /** Used only in the service's JVM, where it holds a loop. */
    private static final CountDownLatch UNSTICK = new CountDownLatch(1);

    private final List<UnixSocket> visitors = new ArrayList<>();

    @AutoClose
    private final Node client = Node.smc().eager();

    @AutoClose
    private Peer service;

    @AutoClose
    private Peer stranger;

    private End end;

    private void start(List<String> launcher) {
        service = Peer.start(launcher).use(() -> Node.smc().eager());
        end = client.connect(service.get(Node::listen));
        end.awaitPath(DataPath.SHARED_MEMORY);
    }

    @AfterEach
    void leave() {
        visitors.forEach(UnixSocket::close);
    }

    private String pid() {
        return Long.toString(service.pid());
    }

    /** The name at which the service listens now, which is abstract or a path. */
    private String socketName() {
        return service.get(there -> {
            List<String> own = OpenFiles.names();
            return unixSockets()
                    .map(line -> line.split(" +"))
                    .filter(columns -> columns.length == 8 && columns[7].contains("netty-smc-status"))
                    .filter(columns -> columns[3].equals("00010000") && own.contains("socket:[" + columns[6] + ']'))
                    .map(columns -> columns[7].replace("@", ""))
                    .findFirst()
                    .orElseThrow();
        });
    }

    private static Stream<String> unixSockets() throws IOException {
        return Files.readAllLines(Path.of("/proc/net/unix"), StandardCharsets.ISO_8859_1).stream();
    }

    private UnixSocket visit(String name) throws IOException {
        UnixSocket visitor = UnixSocket.openStream();
        visitors.add(visitor);
        eventually(() -> assertThat(visitor.connect(name)).isEqualTo(UnixSocket.Answer.CONNECTED));
        return visitor;
    }

    private void assertTheSwitchWorks(List<String> launcher) throws Exception {
        assertThat(Tool.STATUS.runThrough(launcher, 0, List.of(), pid(), "--off"))
                .contains("every connection is on TCP");
        end.awaitPath(DataPath.TCP);
    }

    @Test
    void silentAndUnfinishedRequestsHoldUpNobody() throws Exception {
        start(List.of());
        String name = socketName();
        for (int i = 0; i < 100; i++) {
            UnixSocket visitor = visit(name);
            if (i % 2 == 0) {
                visitor.send("POST /on".getBytes(StandardCharsets.UTF_8));
            }
        }

        assertTheSwitchWorks(List.of());

        service.run(there ->
                eventually(() -> assertThat(Thread.getAllStackTraces().keySet())
                        .filteredOn(thread -> thread.getName().startsWith("smc-status"))
                        .hasSizeLessThan(20)));
    }

    @Test
    void aCommandThatGaveUpChangesNothingLater() throws Exception {
        start(List.of());
        String name = socketName();
        service.pause();
        Process command = Tool.STATUS.start(List.of(), List.of(), pid(), "--off");
        try {
            // The listener, and the command's connection.
            eventually(() -> assertThat(unixSockets().filter(line -> line.endsWith(name)))
                    .hasSize(2));
            request(visit(name), "POST /off").close(); // As curl does, which waits for no greeting.
        } finally {
            await(command.destroyForcibly().onExit());
            service.resume();
        }

        assertThat(Tool.STATUS.run(0, List.of(), pid())).contains("upgrades are on");
    }

    @Test
    void aSwitchThatAnotherCommandTakesBackIsNotReportedAsThrown() throws Exception {
        start(List.of());
        service.run(there -> {
            there.accept().awaitPath(DataPath.SHARED_MEMORY);
            CountDownLatch stuck = new CountDownLatch(1);
            there.group().submit(() -> {
                stuck.countDown();
                return UNSTICK.await(Waiting.DEADLINE.toSeconds(), TimeUnit.SECONDS);
            });
            stuck.await();
        });
        String name = socketName();
        assertThat(answerAt(request(visit(name), "GET /off"))).contains("409", "knows only these requests");
        UnixSocket off = request(visit(name), "POST /off");
        eventually(
                () -> assertThat(answerAt(request(visit(name), "GET /status"))).contains("upgrades are OFF"));

        assertThat(answerAt(request(visit(name), "POST /on"))).contains("200 OK", "Upgrades are allowed");

        assertThat(answerAt(off)).contains("409", "Another command");
        service.run(there -> UNSTICK.countDown());
    }

    private static UnixSocket request(UnixSocket visitor, String request) throws IOException {
        visitor.send((request + " HTTP/1.1\r\n\r\n").getBytes(StandardCharsets.UTF_8));
        return visitor;
    }

    /** All that comes until the service hangs up. */
    private static String answerAt(UnixSocket visitor) throws IOException {
        StringBuilder answer = new StringBuilder();
        byte[] chunk = new byte[2048];
        for (int length = 0; length != UnixSocket.END; length = visitor.receive(chunk)) {
            answer.append(new String(chunk, 0, length, StandardCharsets.UTF_8));
            assertThat(visitor.awaitReadable((int) Waiting.DEADLINE.toMillis())).isTrue();
        }
        return answer.toString();
    }

    /** A user who is neither root nor the service's connects, and is told nothing. */
    private void visitAsStranger() {
        String name = socketName();
        stranger().run(there -> {
            UnixSocket visitor = UnixSocket.openStream();
            assertThat(visitor.connect(name)).isEqualTo(UnixSocket.Answer.CONNECTED);
            assertThat(answerAt(visitor)).isEmpty();
            visitor.close();
        });
    }

    private Peer stranger() {
        if (stranger == null) {
            stranger = Peer.start(Launchers.asUser(65503)).use(Node::epoll);
        }
        return stranger;
    }

    @Tag(Namespaces.TAG)
    @Test
    void anotherUsersDescriptorsThatWillNotCloseHoldUpNobody() throws Exception {
        Namespaces.assumeAvailable();
        start(AS_ANOTHER_USER);
        String name = socketName();
        try (ServerSocket deaf = new ServerSocket()) {
            deaf.setReceiveBufferSize(4096);
            deaf.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 2 * Disposal.MAX_PENDING);
            InetSocketAddress address = (InetSocketAddress) deaf.getLocalSocketAddress();
            // As if they had come through its meeting places, the service has more slow closes than it allows.
            service.run(there -> {
                while (Disposal.pending() < 3 * Disposal.MAX_PENDING / 2) {
                    Disposal.close(lingering(address));
                }
            });
            service.pause();
            stranger().run(there -> {
                UnixSocket visitor = UnixSocket.openStream();
                assertThat(visitor.connect(name)).isEqualTo(UnixSocket.Answer.CONNECTED);
                int passed = lingering(address);
                visitor.send("POST /on HTTP/1.1\r\n\r\n".getBytes(StandardCharsets.UTF_8), passed);
                Linux.close(passed);
            });
            service.resume();

            assertTheSwitchWorks(AS_ANOTHER_USER);
            service.run(there -> assertThat(Disposal.pending()).isGreaterThan(Disposal.MAX_PENDING));
        }
        UnixSocket again = UnixSocket.openStream();
        visitors.add(again);
        assertThat(again.connect(name)).isEqualTo(UnixSocket.Answer.NOBODY);
        Files.delete(Path.of(socketName())); // As a cleaner of temporary files may.
        eventually(() -> assertThat(Path.of(socketName())).exists());
        assertTheSwitchWorks(AS_ANOTHER_USER);
        Path folder = Path.of(socketName()).getParent();
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(folder)))
                .isEqualTo("rwx------");

        service.run(Node::close);
        eventually(() -> assertThat(folder).doesNotExist());
    }

    /** A socket whose last close waits for as long as {@code deaf} is open. */
    private static int lingering(InetSocketAddress deaf) throws IOException {
        InetSocket socket = InetSocket.openTcp(false);
        ByteBuffer linger = ByteBuffer.allocate(8).order(ByteOrder.nativeOrder());
        socket.options().set(SocketOptions.SOL_SOCKET, SocketOptions.SO_SNDBUF, 4096);
        socket.options()
                .setBytes(
                        SocketOptions.SOL_SOCKET,
                        SO_LINGER,
                        linger.putInt(1).putInt(600).flip());
        socket.connect(deaf);
        while (socket.remoteAddress() == null || socket.send(new byte[4096]) > 0) {
            socket.finishConnect();
        }
        return socket.fd();
    }

    @Tag(Namespaces.TAG)
    @Test
    void theFolderOfAKilledServiceGoesWhenTheNextIsMade() throws Exception {
        Namespaces.assumeAvailable();
        start(AS_ANOTHER_USER);
        visitAsStranger();
        Path first = Path.of(socketName());
        try (Peer killed = service) {
            start(AS_ANOTHER_USER);
            visitAsStranger();
            assertThat(first).as("the socket of a running service").exists();
            killed.kill();
        }
        service.use(() -> Node.epoll()).use(() -> Node.smc());

        visitAsStranger();

        assertThat(first.getParent()).doesNotExist();
    }

    /** The service has its own /dev/shm, which is read-only or lets anybody rename what is in it. */
    @Tag(Namespaces.TAG)
    @ParameterizedTest
    @ValueSource(strings = {"ro", "mode=0777"})
    void anUnfitFolderIsPassedOver(String mountOptions) throws Exception {
        Namespaces.assumeAvailable();
        String mount = "mount -t tmpfs -o " + mountOptions + " none /dev/shm && exec \"$@\"";
        start(Stream.concat(Stream.of("unshare", "--mount", "sh", "-c", mount, "sh"), AS_ANOTHER_USER.stream())
                .toList());

        visitAsStranger();

        assertThat(socketName()).startsWith("/tmp/");
        assertTheSwitchWorks(AS_ANOTHER_USER);
    }
}
