package io.nettysmc.compatibility;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/** Builds outside projects against this build's artifacts, with the Maven that runs the tests. */
final class Maven {
    static final String CLASS_PATH_FILE = "class-path.txt";

    /** Long enough for the downloads of a first run. */
    private static final Duration DEADLINE = Duration.ofMinutes(15);

    private static final String AGGREGATOR = """
            <project>
              <modelVersion>4.0.0</modelVersion>
              <groupId>com.example</groupId>
              <artifactId>all</artifactId>
              <version>1</version>
              <packaging>pom</packaging>
              <modules>%s</modules>
            </project>
            """;

    private Maven() {}

    /**
     * Takes the projects to a phase, and notes the jars of each. One run of Maven serves them all, through a POM that
     * lists them. They inherit nothing from it, and each is resolved by itself.
     */
    static void build(String phase, Collection<Project> projects) throws IOException, InterruptedException {
        for (Project project : projects) {
            project.write();
        }
        String modules = projects.stream()
                .map(project -> "<module>" + project.name() + "</module>")
                .collect(joining());
        Path pom = Files.writeString(Project.FOLDERS.resolve("pom.xml"), AGGREGATOR.formatted(modules));
        new Child(
                        DEADLINE,
                        List.of(
                                Path.of(System.getProperty("smc.maven"), "bin", "mvn")
                                        .toString(),
                                "--batch-mode",
                                "--quiet",
                                "--file=" + pom,
                                "-Dmaven.repo.local=" + privateRepository(),
                                "-DincludeScope=runtime",
                                "-Dmdep.outputFile=target/" + CLASS_PATH_FILE,
                                phase,
                                "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:build-classpath"))
                .succeeds();
    }

    /**
     * A local repository made of links. The group {@code io.nettysmc} leads to this build's artifacts, so a developer's
     * installed copy is neither read nor changed. The others lead to the usual repository, so downloads are kept.
     */
    private static Path privateRepository() throws IOException {
        Path usual = Path.of(System.getProperty("smc.localRepository"));
        Path repository = Path.of("target", "repository").toAbsolutePath();
        Path io = Files.createDirectories(repository.resolve("io"));
        linkUnlessPresent(io, Path.of(System.getProperty("smc.installed")));
        linkEachEntry(io, usual.resolve("io"));
        linkEachEntry(repository, usual);
        return repository;
    }

    private static void linkEachEntry(Path folder, Path source) throws IOException {
        try (Stream<Path> entries = Files.list(source)) {
            for (Path entry : entries.toList()) {
                linkUnlessPresent(folder, entry);
            }
        }
    }

    private static void linkUnlessPresent(Path folder, Path target) throws IOException {
        Path link = folder.resolve(target.getFileName());
        if (!Files.exists(link)) {
            // A link is left dangling when the checkout moves, or the usual repository is emptied.
            Files.deleteIfExists(link);
            Files.createSymbolicLink(link, target);
        }
    }
}
