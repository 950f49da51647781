package io.nettysmc.testsupport;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** What this process's descriptors lead to, as the kernel names it. */
public final class OpenFiles {
    private OpenFiles() {}

    public static long count(String prefix) {
        return names().stream().filter(name -> name.startsWith(prefix)).count();
    }

    /** Those whose whole names match {@code pattern}. */
    public static long countMatching(String pattern) {
        return names().stream().filter(name -> name.matches(pattern)).count();
    }

    public static List<String> names() {
        try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
            return descriptors.flatMap(OpenFiles::nameOf).toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Stream<String> nameOf(Path descriptor) {
        try {
            return Stream.of(Files.readSymbolicLink(descriptor).toString());
        } catch (IOException closedMeanwhile) {
            return Stream.empty();
        }
    }
}
