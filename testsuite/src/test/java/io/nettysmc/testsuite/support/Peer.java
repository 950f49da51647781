package io.nettysmc.testsuite.support;

import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.testsupport.Launchers;
import io.nettysmc.testsupport.Leaks;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * A {@link Node} in a second JVM. A test drives it with lambdas, which are serialized and run there: they may capture
 * serializable values, but not the test. A failed assertion comes back, and so does a buffer leak, on {@link #close}.
 */
public final class Peer implements AutoCloseable {
    /** Runs in the peer, and returns something serializable. */
    public interface Query<T> extends Serializable {
        T apply(Node node) throws Exception;
    }

    /** Runs in the peer. */
    public interface Action extends Serializable {
        void accept(Node node) throws Exception;
    }

    /** Makes the peer's node. */
    public interface NodeFactory extends Serializable {
        Node create();
    }

    /** Peers are short-lived, and some run under emulation. */
    private static final List<String> JVM_OPTIONS = List.of(
            "-ea",
            "-Xmx1g",
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-XX:-UsePerfData",
            "-XX:+DisplayVMOutputToStderr",
            "-Xlog:disable",
            "--add-exports=java.base/sun.nio.ch=ALL-UNNAMED",
            "--enable-native-access=ALL-UNNAMED");

    private final Process process;
    private final ExecutorService reader = Executors.newSingleThreadExecutor();
    private boolean paused;

    private Peer(Process process) {
        this.process = process;
    }

    /** Starts a JVM, without waiting for it. Its node has the defaults until {@link #use} replaces it. */
    public static Peer start(String... jvmOptions) {
        return start(List.of(), jvmOptions);
    }

    /** As {@link #start(String...)}, through a command that ends by executing its arguments. */
    public static Peer start(List<String> launcher, String... jvmOptions) {
        List<String> command = new ArrayList<>(launcher);
        command.add(Launchers.JAVA);
        command.addAll(JVM_OPTIONS);
        // A little shorter there than here, so that the peer's account of a hang is the one reported.
        command.add("-Dsmc.test.deadline=" + Waiting.DEADLINE.toSeconds() * 9 / 10);
        command.addAll(List.of(jvmOptions));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), PeerMain.class.getName()));
        try {
            return new Peer(new ProcessBuilder(command)
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A launcher that sends the peer's log, and all else that it prints, to a file. */
    public static List<String> loggingTo(Path file) {
        return List.of("sh", "-c", "exec \"$@\" 2>\"$0\"", file.toString());
    }

    /** Shuts the peer's node down, and gives it another. */
    public Peer use(NodeFactory factory) {
        request(factory);
        return this;
    }

    public void run(Action action) {
        request(action);
    }

    /** As {@link #run}, for an action that waits for many things in a row. */
    public void runWithin(Duration deadline, Action action) {
        request(action, deadline);
    }

    @SuppressWarnings("unchecked")
    public <T> T get(Query<T> query) {
        return (T) request(query);
    }

    /** Runs an action that ends the process, and waits until it is gone. */
    public void runLast(Action action) {
        send(action);
        assertThat(await(process.onExit()).exitValue()).as("exit status").isZero();
    }

    private Object request(Serializable request) {
        return request(request, Waiting.DEADLINE);
    }

    private Object request(Serializable request, Duration deadline) {
        send(request);
        Object reply = await(reader.submit(() -> PeerMain.read(process.getInputStream())), deadline);
        if (reply instanceof PeerMain.Failure failure) {
            throw new AssertionError("In the peer: " + failure.trace());
        }
        return reply;
    }

    private void send(Serializable request) {
        try {
            PeerMain.write(process.getOutputStream(), request);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public long pid() {
        return process.pid();
    }

    /** Sends SIGKILL, and waits until the process is gone. */
    public void kill() {
        await(process.destroyForcibly().onExit());
    }

    /** Sends SIGSTOP, and waits until it has taken effect. */
    public void pause() {
        paused = true;
        signal("STOP");
        eventually(() ->
                assertThat(Path.of("/proc/" + pid() + "/status")).content().contains("T (stopped)"));
    }

    public void resume() {
        signal("CONT");
        paused = false;
    }

    private void signal(String name) {
        Commands.run("sh", "-c", "kill -" + name + " " + pid());
    }

    @Override
    public void close() {
        try {
            if (process.isAlive() && !paused) {
                run(node -> {
                    node.close();
                    Leaks.assertNone();
                });
            }
        } finally {
            kill();
            reader.shutdownNow();
        }
    }
}
