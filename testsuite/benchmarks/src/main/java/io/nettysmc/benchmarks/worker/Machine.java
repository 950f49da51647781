package io.nettysmc.benchmarks.worker;

import io.netty.util.Version;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A host and its JVM. */
public record Machine(String processor, int cores, String kernel, String java, String netty) {
    public static Machine here() throws IOException {
        String processor = Files.readAllLines(Path.of("/proc/cpuinfo")).stream()
                .filter(line -> line.startsWith("model name"))
                .map(line -> line.substring(line.indexOf(':') + 1).strip())
                .findFirst()
                .orElse(System.getProperty("os.arch"));
        Version netty = Version.identify().get("netty-common");
        return new Machine(
                processor,
                Runtime.getRuntime().availableProcessors(),
                System.getProperty("os.version"),
                System.getProperty("java.version"),
                netty == null ? "unknown" : netty.artifactVersion());
    }

    public String describe() {
        return processor + ", " + cores + " cores, Linux " + kernel + ", Java " + java + ", Netty " + netty;
    }
}
