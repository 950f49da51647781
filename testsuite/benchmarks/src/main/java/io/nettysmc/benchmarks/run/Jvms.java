package io.nettysmc.benchmarks.run;

import io.nettysmc.benchmarks.load.Transport;
import io.nettysmc.benchmarks.worker.KernelSmc;
import io.nettysmc.benchmarks.worker.Worker;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * How this host starts workers.
 *
 * @param wrapper a command to put before {@code java}
 * @param flags more flags for the JVM; in these and the wrapper, <code>{name}</code> stands for the worker's name
 */
public record Jvms(List<String> wrapper, List<String> flags) {
    /**
     * The heap is touched at the start, so that no round pays for its page faults. Its limit is above 512 MiB, up to
     * which Netty's allocator saves memory by giving event loops no caches of their own.
     */
    private static final List<String> STANDARD_FLAGS = List.of(
            "-Xms256m",
            "-Xmx1g",
            "-XX:+AlwaysPreTouch",
            "-XX:-UsePerfData",
            "--add-exports=java.base/sun.nio.ch=ALL-UNNAMED",
            "--enable-native-access=ALL-UNNAMED",
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn");

    /** Keeps the look-up of this host's name off the network. */
    private static final String NO_NAME_SERVER = "-Djdk.net.hosts.file=/etc/hosts";

    private static final List<String> AERON_FLAGS =
            List.of("--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED", NO_NAME_SERVER);

    /** Long enough for a profiler to write its file. */
    private static final long EXIT_SECONDS = 15;

    /** The agent's jar, which {@code ./smc} passes. */
    private static final String AGENT_JAR = System.getProperty("smc.agent", "");

    /** The folder of the programs for the kernel's SMC, which only a run in the lab passes. */
    private static final String KERNEL_TOOLS = System.getProperty(KernelSmc.TOOLS, "");

    public static boolean hasKernelSmc() {
        return !KERNEL_TOOLS.isEmpty();
    }

    public static boolean hasAgent() {
        return !AGENT_JAR.isEmpty();
    }

    Process start(String name, String role, Place place, Transport transport) throws IOException {
        List<String> command = new ArrayList<>(place.launcher());
        if (transport == Transport.KERNEL) {
            command.addAll(List.of("env", "LD_PRELOAD=" + KERNEL_TOOLS + "/af-smc.so"));
        }
        command.addAll(wrapper);
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(STANDARD_FLAGS);
        if (transport.isBlocking()) {
            command.addAll(List.of(NO_NAME_SERVER, "-Dsmc.project=" + System.getProperty("smc.project", "")));
        }
        if (transport.isAgent()) {
            command.add("-javaagent:" + AGENT_JAR);
        } else if (transport == Transport.AERON) {
            command.addAll(AERON_FLAGS);
        } else if (transport == Transport.KERNEL) {
            // Linux offers version 2, which RoCE v2 needs, on IPv4 sockets only.
            command.addAll(List.of("-Djava.net.preferIPv4Stack=true", "-D" + KernelSmc.TOOLS + '=' + KERNEL_TOOLS));
        }
        command.addAll(flags);
        command.addAll(place.flags());
        command.replaceAll(word -> word.replace("{name}", name.replace('/', '-') + "-" + role));
        String classPath = System.getProperty("java.class.path");
        command.addAll(List.of("-cp", classPath, Worker.class.getName(), role, place.host()));
        return new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
    }

    /** Ends a worker by ending its input, or by force if it lingers. */
    static void stop(Process worker) throws IOException {
        try {
            worker.getOutputStream().close();
        } finally {
            worker.onExit()
                    .completeOnTimeout(worker, EXIT_SECONDS, TimeUnit.SECONDS)
                    .join();
            worker.descendants().forEach(ProcessHandle::destroyForcibly);
            worker.destroyForcibly();
        }
    }
}
