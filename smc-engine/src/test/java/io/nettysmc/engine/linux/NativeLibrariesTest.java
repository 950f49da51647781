package io.nettysmc.engine.linux;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class NativeLibrariesTest {
    /** The name of a symbol version, which stands as text in a library that needs it. */
    private static final Pattern GLIBC = Pattern.compile("GLIBC_2\\.(\\d+)");

    static List<Path> libraries() throws IOException, URISyntaxException {
        Path classes = Path.of(NativeLibraries.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        try (Stream<Path> files = Files.list(classes.resolve("META-INF/native"))) {
            return files.toList();
        }
    }

    /** Glibc 2.10 brought accept4, and 2.17 was the first release for aarch64. */
    @ParameterizedTest
    @MethodSource("libraries")
    void needsNoNewerGlibcThanItMust(Path library) throws IOException {
        int newest = library.toString().endsWith("x86_64.so") ? 10 : 17;
        assertThat(GLIBC.matcher(Files.readString(library, StandardCharsets.ISO_8859_1))
                        .results())
                .extracting(version -> Integer.parseInt(version.group(1)))
                .isNotEmpty()
                .allSatisfy(minor -> assertThat(minor).as("glibc 2.x").isLessThanOrEqualTo(newest));
    }
}
