package io.nettysmc.testsuite.containers;

import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Peer;
import io.nettysmc.testsupport.Launchers;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;

/** A {@link Peer} with network, pid, mount and IPC namespaces of its own, and the shared directory. */
final class Container implements AutoCloseable {
    /** Who runs it. */
    enum User {
        ROOT(""),
        /** Every other user looks the same to it. */
        IN_USER_NAMESPACE("unshare --user --map-root-user"),
        /** It keeps one capability, to read the class path wherever root has put it. */
        ORDINARY(String.join(" ", Launchers.asUser(1234, "dac_read_search")));

        private final String launcher;

        User(String launcher) {
            this.launcher = launcher;
        }
    }

    final Namespace namespace;
    private final int number;
    private final List<String> launcher = new ArrayList<>();
    private final List<String> jvmOptions = new ArrayList<>();
    private Peer peer;

    Container(Namespace namespace, int number, Path directory, User user, List<String> options) {
        this.namespace = namespace;
        this.number = number;
        Path mounted = directory.resolveSibling("mounted" + number);
        launcher.addAll(namespace.launcher());
        launcher.addAll(List.of("unshare", "--mount", "--ipc", "--pid", "--fork", "--mount-proc", "sh", "-ec"));
        launcher.add(
                "mkdir -p %2$s; mount --bind %1$s %2$s; exec %3$s \"$@\"".formatted(directory, mounted, user.launcher));
        launcher.add("sh");
        jvmOptions.add("-Dio.nettysmc.sharedDirectory=" + mounted);
        jvmOptions.addAll(options);
        start();
    }

    /** Makes a directory that all users can write, in {@code folder}. */
    static Path sharedDirectoryIn(Path folder) throws IOException {
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
        return Files.setPosixFilePermissions(
                Files.createDirectory(folder.resolve("shared")), PosixFilePermissions.fromString("rwxrwxrwx"));
    }

    /** The directory, as the calling peer has it. */
    static Path mountedDirectory() {
        return Path.of(System.getProperty("io.nettysmc.sharedDirectory"));
    }

    void start() {
        peer = Peer.start(launcher, jvmOptions.toArray(String[]::new));
    }

    Peer peer() {
        return peer;
    }

    InetSocketAddress address(int port) {
        return new InetSocketAddress("10.77." + number + ".2", port);
    }

    InetSocketAddress ipv6Address() {
        return new InetSocketAddress("fd77:" + number + "::2", 0);
    }

    /** Listens on a free port, and answers each byte with one. */
    InetSocketAddress serve() {
        return serve(address(0));
    }

    InetSocketAddress serve(InetSocketAddress address) {
        return peer.get(there -> there.answering().listen(address));
    }

    /** Sends SIGKILL to the JVM, and waits until it is gone. */
    void kill() {
        ProcessHandle.of(peer.pid()).stream().flatMap(ProcessHandle::children).forEach(jvm -> {
            jvm.destroyForcibly();
            eventually(() -> assertThat(jvm.isAlive()).isFalse());
        });
        peer.kill();
    }

    void reset() {
        peer.use(Node::smc);
        namespace.removeRules();
    }

    @Override
    public void close() {
        try (namespace) {
            peer.close();
        }
    }
}
