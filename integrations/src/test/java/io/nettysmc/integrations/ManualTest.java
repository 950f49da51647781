package io.nettysmc.integrations;

import static io.nettysmc.integrations.Echoes.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.testsupport.Launchers;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Takes the samples from the Markdown itself. It is in this module, which has every framework. */
class ManualTest {
    private static final String CLASS_PATH = System.getProperty("java.class.path");
    private static final String WITHOUT_SLF4J = ".*/(smc-engine|netty-transport-smc)/target/[^/]*"
            + "|.*/(netty-(common|buffer|resolver|transport)|disni)-[^/]*jar";

    @TempDir
    private Path folder;

    @ParameterizedTest
    @MethodSource("io.nettysmc.integrations.Sample#all")
    void eachSampleCompiles(Sample sample) throws IOException {
        sample.compile(folder, CLASS_PATH);
    }

    @Test
    void theEchoRunsSilentlyWithSlf4jToldToBeQuiet() throws Exception {
        assertThat(runEcho(WITHOUT_SLF4J + "|.*/slf4j-api-[^/]*jar", "-Dslf4j.internal.verbosity=ERROR"))
                .isEqualTo("Echoed by SHARED_MEMORY\n");
    }

    @Test
    void theEchoRunsSilentlyWithSlf4jExcluded() throws Exception {
        assertThat(runEcho(WITHOUT_SLF4J)).isEqualTo("Echoed by SHARED_MEMORY\n");
    }

    /** Returns all that the program prints, with only those entries of the class path that match {@code jars}. */
    private String runEcho(String jars, String... flags) throws Exception {
        String classPath = Stream.of(CLASS_PATH.split(File.pathSeparator))
                .filter(entry -> entry.matches(jars))
                .collect(Collectors.joining(File.pathSeparator));
        Sample echo =
                Sample.all().stream().filter(Sample::isProgram).findFirst().orElseThrow();
        List<String> command = new ArrayList<>();
        command.add(Launchers.JAVA);
        command.addAll(List.of("-XX:TieredStopAtLevel=1", "--enable-native-access=ALL-UNNAMED"));
        command.addAll(List.of(flags));
        command.addAll(List.of("-cp", folder + File.pathSeparator + classPath, echo.compile(folder, classPath)));
        Path output = folder.resolve("output");
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(await(process.onExit()).exitValue())
                    .as(Files.readString(output))
                    .isZero();
            return Files.readString(output);
        } finally {
            process.destroyForcibly();
        }
    }
}
