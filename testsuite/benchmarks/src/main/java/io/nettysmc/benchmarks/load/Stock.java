package io.nettysmc.benchmarks.load;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Map;

/** The two programs of a stock system, by their names in testsuite/systems, and the properties that they are given. */
public record Stock(String server, String client, Map<String, String> properties) {
    /** A program's class path. The first call builds it, which may take minutes of downloads. */
    public static String classPathOf(String program) throws IOException {
        Path script = Path.of(System.getProperty("smc.project", ""), "testsuite", "systems", "class-path");
        Process build = new ProcessBuilder(script.toString(), program)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        String classPath = new String(build.getInputStream().readAllBytes(), StandardCharsets.UTF_8).strip();
        if (classPath.isEmpty()) {
            throw new IOException(program + " could not be built");
        }
        return classPath;
    }
}
