package io.nettysmc.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.testsupport.Checkout;
import io.nettysmc.testsupport.FullOnly;
import io.nettysmc.testsupport.Needs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The native library loads although the temporary folder does not serve. Each JVM has a mount namespace of its own. */
class TemporaryFolderTest {
    private static final String VAR_TMP = "/var/tmp";
    private static final String DEV_SHM = "/dev/shm";

    @TempDir
    Path temporary;

    @TempDir
    Path home;

    @TempDir
    Path jars;

    @BeforeAll
    static void needNamespace() throws Exception {
        Needs.command("This host cannot make a mount namespace", "unshare", "--map-root-user", "--mount", "true");
    }

    @ParameterizedTest
    @ValueSource(strings = {"noexec", "ro"})
    void theAgentUsesItsJarsFolderIfNoOtherServes(String option) throws Exception {
        Path agent = Files.copy(Checkout.AGENT_JAR, jars.resolve("agent.jar"));
        Output output = run(mounting(option, temporary, VAR_TMP, DEV_SHM, home), "-javaagent:" + agent, "app.SelfEcho");
        assertThat(output.text("moved")).as(output.err()).isEqualTo("true");
        assertThat(output.err().lines().filter(line -> !line.startsWith("WARNING: ")))
                .singleElement()
                .asString()
                .startsWith("smc-agent: hooked");
        assertThat(jars.toFile().list()).containsExactly("agent.jar");
    }

    @Test
    @FullOnly
    void theChannelUsesTheHomeFolderOrItsJarsFolder() throws Exception {
        Path engine = Files.copy(ClassPath.OWN.only("smc-engine").entries().get(0), jars.resolve("engine.jar"));
        String classPath =
                ClassPath.OWN.without("smc-engine").plus(ClassPath.of(engine)).toString();
        for (Path unusable : List.of(home, jars)) {
            List<String> launcher = mounting("noexec", temporary, VAR_TMP, DEV_SHM, unusable);
            assertThat(run(launcher, "-cp", classPath, "app.Echo").out()).isEqualTo("Echoed by SHARED_MEMORY\n");
        }
    }

    @Test
    @FullOnly
    void whereNoneServesEachIsNamed() throws Exception {
        Path agent = Files.copy(Checkout.AGENT_JAR, jars.resolve("agent.jar"));
        Output output =
                run(mounting("noexec", temporary, VAR_TMP, DEV_SHM, home, jars), "-javaagent:" + agent, "app.SelfEcho");
        assertThat(output.text("moved")).isEqualTo("false");
        assertThat(output.err())
                .contains("in " + temporary, "in " + VAR_TMP, "in " + DEV_SHM, "in " + home, "in " + jars)
                .contains("Name another with -Dio.netty.native.workdir");
    }

    /** A launcher under which each folder keeps its files, and has this mount option. */
    private static List<String> mounting(String option, Object... folders) {
        StringBuilder script = new StringBuilder("set -e\n");
        for (Object folder : folders) {
            script.append("mount --bind '%1$s' '%1$s'; mount -o remount,bind,%2$s '%1$s'\n".formatted(folder, option));
        }
        return List.of("unshare", "--map-root-user", "--mount", "sh", "-c", script + "exec \"$@\"", "sh");
    }

    private Output run(List<String> launcher, String... arguments) throws Exception {
        List<String> all = new ArrayList<>(List.of("-Djava.io.tmpdir=" + temporary, "-Duser.home=" + home));
        all.addAll(List.of(arguments));
        return Jdk.OWN.run(launcher, all.toArray(String[]::new)).succeeds();
    }
}
