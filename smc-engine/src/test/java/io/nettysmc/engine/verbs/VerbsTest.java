package io.nettysmc.engine.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.ibm.disni.verbs.RdmaEventChannel;
import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.testsupport.Launchers;
import java.io.File;
import java.io.IOException;
import java.net.Inet4Address;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Availability is settled once in a JVM, so most causes are tried in a JVM of their own. */
@Timeout(180)
class VerbsTest {
    private static final String EXPORT = "--add-exports=java.base/sun.nio.ch=ALL-UNNAMED";

    @TempDir
    Path folder;

    /** Prints why RDMA is unavailable, or else how registering 1 MiB went. */
    static final class Probe {
        public static void main(String[] arguments) throws IOException {
            Refusal cause = Verbs.unavailabilityCause();
            if (cause != null) {
                System.out.println(cause.reason() + ": " + cause.getMessage());
                return;
            }
            try (End end = new End(End.port(Inet4Address.class))) {
                end.pair.register(Memory.allocate(1 << 20), Region.Access.LOCAL);
                System.out.println("registered");
            } catch (VerbsException e) {
                System.out.println("memlock " + e.isMemlockFailure() + " at " + Verbs.memlockLimit());
            }
        }
    }

    /** A later class path among the flags replaces this JVM's. */
    private String probe(List<String> launcher, String... flags) throws Exception {
        List<String> command = new ArrayList<>(launcher);
        command.add(Launchers.JAVA);
        command.addAll(List.of("-XX:TieredStopAtLevel=1", "-cp", System.getProperty("java.class.path")));
        command.addAll(List.of(flags));
        command.add(Probe.class.getName());
        Path output = folder.resolve("output");
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(process.waitFor()).as(Files.readString(output)).isZero();
        } finally {
            process.destroyForcibly();
        }
        return Files.readString(output);
    }

    @Test
    void saysThatThereIsNoDevice() {
        for (Path devices : List.of(folder, folder.resolve("absent"))) {
            assertThat(Verbs.tryLoad(devices).reason()).isEqualTo(Reason.NO_FABRIC);
        }
    }

    @Test
    void leavesDisniAndSlf4jAloneWhenUnavailable() throws Exception {
        assertThat(probe(List.of(), "-verbose:class"))
                .containsPattern("no RDMA device|needs a JVM flag")
                .doesNotContain("disni.verbs.impl.NativeDispatcher", "DiSNILogger", "SLF4J(");
    }

    @Test
    @Tag("rdma")
    void namesTheMissingFlag() throws Exception {
        assertThat(probe(List.of())).contains("needs a JVM flag", "java.base/sun.nio.ch=ALL-UNNAMED");
    }

    @Test
    @Tag("rdma")
    @EnabledIfSystemProperty(named = "smc.full", matches = "true", disabledReason = "starts a JVM under emulation")
    void namesThePackageWhenLibibverbsIsUnusable() throws Exception {
        Files.createFile(folder.resolve("libibverbs.so.1"));
        assertThat(probe(List.of("env", "LD_LIBRARY_PATH=" + folder), EXPORT))
                .contains("libibverbs cannot be loaded", "libibverbs1");
    }

    @Test
    @Tag("rdma")
    void namesTheHeadersWhenTheBuildLacksTheLibrary() throws Exception {
        Path classes = Path.of(
                Verbs.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        Path link = Files.createSymbolicLink(folder.resolve("io"), classes.resolve("io"));
        String classPath = System.getProperty("java.class.path")
                .replace(classes + File.pathSeparator, folder + File.pathSeparator);
        assertThat(probe(List.of(), EXPORT, "-cp", classPath)).contains("left out of this build", "libibverbs-dev");
        Files.delete(link);
    }

    @Test
    @Tag("rdma")
    @EnabledIfSystemProperty(named = "smc.full", matches = "true", disabledReason = "starts a JVM under emulation")
    void leavesDisniToAnApplicationThatHasItsLibrary() throws Exception {
        Files.createFile(folder.resolve("libdisni.so"));
        String path = "-Djava.library.path=" + folder;
        assertThat(probe(List.of(), EXPORT, path)).contains("cannot share a JVM", "-Dio.nettysmc.ignoreLibdisni=true");
        assertThat(probe(List.of(), EXPORT, path, "-Dio.nettysmc.ignoreLibdisni=true"))
                .contains("registered");
    }

    @Test
    @Tag("rdma")
    void explainsWhyTheRestOfDisniIsMissing() throws IOException {
        Verbs.ensureAvailability();
        assertThatThrownBy(RdmaEventChannel::createEventChannel).hasMessageContaining("libdisni.so");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 65536})
    @Tag("rdma")
    @Tag("kernel")
    @EnabledIfSystemProperty(named = "smc.full", matches = "true", disabledReason = "starts a JVM under emulation")
    void recognisesTheMemlockLimit(int limit) throws Exception {
        assertThat(probe(Launchers.withLockableBytes(limit), EXPORT)).contains("memlock true at " + limit);
    }
}
