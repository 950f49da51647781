package io.nettysmc.compatibility;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A user's Maven project, made from a folder of src/projects by filling in its POM's {@code @tokens@}. */
final class Project {
    /** The version of Netty that the transport is built against. */
    static final String DEFAULT_NETTY = System.getProperty("smc.netty");

    /** The classifier of Netty's native libraries for this host. */
    static final String NATIVE = System.getProperty("os.arch").equals("aarch64") ? "linux-aarch_64" : "linux-x86_64";

    static final Path FOLDERS = Path.of("target", "projects").toAbsolutePath();

    /** Empty in a lab guest, which only runs what has been built. */
    private static final String SMC_VERSION = System.getProperty("smc.version", "");

    private static final Path SOURCES = Path.of("src", "main", "java", "app");

    private final Path template;
    private final String name;
    private final Map<String, String> tokens =
            new HashMap<>(Map.of("smc.version", SMC_VERSION, "first", "", "last", ""));
    private final List<Path> sources = new ArrayList<>();

    Project(String template, String... variant) {
        this.template = Path.of("src", "projects", template);
        name = variant.length == 0 ? template : template + '-' + String.join("-", variant);
        tokens.put("name", name);
    }

    /** A project that has the transport and this release of Netty, with or without its epoll. */
    static Project onNetty(String version, boolean epoll) {
        return new Project("netty", version, epoll ? "epoll" : "plain")
                .with("version", version)
                .with("artifact", epoll ? "netty-transport-native-epoll" : "netty-transport")
                .with("classifier", epoll ? NATIVE : "");
    }

    Project with(String token, String value) {
        tokens.put(token, value);
        return this;
    }

    /** Declares one of our artifacts at the place {@code first} or {@code last}. */
    Project withDependency(String place, String artifact) {
        return with(place, """
                <dependency>
                  <groupId>io.nettysmc</groupId>
                  <artifactId>%s</artifactId>
                  <version>%s</version>
                </dependency>""".formatted(artifact, SMC_VERSION));
    }

    /** Gives it these classes of the package {@code app} to compile: the template's own, or else the tests'. */
    Project withSources(String... classes) {
        for (String type : classes) {
            Path own = template.resolve(SOURCES).resolve(type + ".java");
            sources.add(Files.exists(own) ? own : Path.of("src", "test", "java", "app", type + ".java"));
        }
        return this;
    }

    String name() {
        return name;
    }

    /** Writes the project afresh, so that nothing of an earlier build is left. */
    void write() throws IOException {
        Path folder = FOLDERS.resolve(name);
        Files.createDirectories(folder);
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
        Path sourceFolder = Files.createDirectories(folder.resolve(SOURCES));
        for (Path source : sources) {
            Files.copy(source, sourceFolder.resolve(source.getFileName()));
        }
        String pom = Files.readString(template.resolve("pom.xml"));
        for (Map.Entry<String, String> token : tokens.entrySet()) {
            pom = pom.replace('@' + token.getKey() + '@', token.getValue());
        }
        Files.writeString(folder.resolve("pom.xml"), pom);
    }

    /** A file or folder that its build made. */
    Path built(String file) {
        return FOLDERS.resolve(name).resolve("target").resolve(file);
    }

    /** The jars that Maven resolved for it. */
    ClassPath jars() throws IOException {
        return ClassPath.parse(Files.readString(built(Maven.CLASS_PATH_FILE))).only(".*\\.jar$");
    }

    ClassPath classes() {
        return ClassPath.of(built("classes"));
    }
}
