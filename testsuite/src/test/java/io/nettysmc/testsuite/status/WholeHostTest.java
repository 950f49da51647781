package io.nettysmc.testsuite.status;

import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.channel.DataPath;
import io.nettysmc.engine.monitor.StatusReport;
import io.nettysmc.testsuite.support.Agent;
import io.nettysmc.testsuite.support.Commands;
import io.nettysmc.testsuite.support.Namespaces;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Pair;
import io.nettysmc.testsuite.support.Peer;
import io.nettysmc.testsuite.support.Statuses;
import io.nettysmc.testsuite.support.Tool;
import io.nettysmc.testsupport.Checkout;
import io.nettysmc.testsupport.FullOnly;
import io.nettysmc.testsupport.Launchers;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Root steers all of a host's JVMs from outside their containers. The host is a set of namespaces. */
@FullOnly
@Tag(Namespaces.TAG)
class WholeHostTest {
    private static final String SET_UP = "ip link set lo up && mount -t tmpfs none /dev/shm && exec \"$@\"";
    private static final List<String> CONTAINER =
            List.of("unshare", "--net", "--pid", "--kill-child", "--mount-proc", "sh", "-c", SET_UP, "sh");

    @TempDir
    private Path folder;

    private Process init;
    private List<String> onHost;

    @SafeVarargs
    private static List<String> join(List<String>... parts) {
        return Stream.of(parts).flatMap(List::stream).toList();
    }

    @BeforeEach
    void startHost() throws Exception {
        Namespaces.assumeAvailable();
        init = new ProcessBuilder(join(CONTAINER, List.of("sleep", "600"))).start();
        eventually(() -> assertThat(init.children().flatMap(child -> child.info().command().stream()))
                .anyMatch(command -> command.endsWith("sleep")));
        long first = init.children().findFirst().orElseThrow().pid();
        onHost = List.of("nsenter", "--target=" + first, "--net", "--pid", "--mount", "--wd");
    }

    /** All its processes end with the first. */
    @AfterEach
    void stopHost() {
        if (init != null) {
            init.destroyForcibly();
        }
    }

    private List<StatusReport> reports() throws Exception {
        return Statuses.parse(Tool.AGENT_JAR.runThrough(onHost, 0, List.of(), "status", "--host", "--json"));
    }

    /** A watching command stands for an idle service, since no user that is mapped there can read the class path. */
    private void startInUserNamespace() throws IOException {
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
        String jar = Files.copy(Checkout.AGENT_JAR, folder.resolve("agent.jar")).toString();
        List<String> user = List.of("setpriv", "--reuid=65502", "--regid=65502", "--clear-groups", "unshare", "-Ur");
        List<String> java = List.of(Launchers.JAVA, "-XX:-UsePerfData", "-javaagent:" + jar, "-jar", jar, "--watch");
        new ProcessBuilder(join(onHost, user, CONTAINER, java))
                .directory(folder.toFile())
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
    }

    private String throwSwitch(boolean byScript, String position) throws Exception {
        if (!byScript) {
            return Tool.AGENT_JAR.runThrough(onHost, 0, List.of(), "status", "--host", "--" + position);
        }
        Path script = Files.writeString(folder.resolve("smc-switch"), Tool.AGENT_JAR.run(0, List.of(), "script"));
        // No JVM could start with this.
        List<String> command = List.of("env", "JAVA_TOOL_OPTIONS=-javaagent:/none", "sh", script.toString());
        return new String(
                Commands.run(join(onHost, command, List.of(position, "--host")).toArray(String[]::new)),
                StandardCharsets.UTF_8);
    }

    @ParameterizedTest(name = "with no JVM: {0}")
    @ValueSource(booleans = {false, true})
    void oneCommandReachesEveryUserAndContainer(boolean byScript) throws Exception {
        startInUserNamespace();
        try (Peer contained = Agent.start(join(onHost, CONTAINER, Launchers.asUser(65501)));
                Peer beside = Peer.start(onHost).use(() -> Node.smc())) {
            contained.run(there -> {
                Pair.connect(there, there).exchange(1);
                Agent.awaitCount("OPEN_ON_SHARED_MEMORY", 2);
            });
            beside.run(there -> Pair.upgraded(there, there));
            // This waits for the idle one without a visit, so that the switch itself must follow it to its new name.
            eventually(() -> assertThat(countServers()).isEqualTo(3));

            assertThat(throwSwitch(byScript, "off").lines())
                    .hasSize(3)
                    .allMatch(line -> line.endsWith("every connection is on TCP."));

            contained.run(
                    there -> assertThat(Agent.count("OPEN_ON_SHARED_MEMORY")).isZero());
            beside.run(there -> there.end().awaitPath(DataPath.TCP));
            List<StatusReport> reports = reports();
            assertThat(reports).hasSize(3).allMatch(StatusReport::switchedOff);
            for (StatusReport each : reports) {
                assertThat(Tool.AGENT_JAR.runThrough(onHost, 0, List.of(), "status", Long.toString(each.pid())))
                        .startsWith("Process " + each.pid() + ", " + each.program());
            }

            throwSwitch(byScript, "on");
            assertThat(reports()).hasSize(3).noneMatch(StatusReport::switchedOff);
        }
    }

    @Test
    void aUserIsToldOfTheJvmsThatItCannotReach() throws Exception {
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
        Path script = Files.writeString(folder.resolve("smc-switch"), Tool.AGENT_JAR.run(0, List.of(), "script"));
        String jar = Files.copy(Checkout.AGENT_JAR, folder.resolve("agent.jar")).toString();
        List<String> asUser = join(onHost, List.of("setpriv", "--reuid=65501", "--regid=65501", "--clear-groups"));
        try (Peer own = Agent.start(join(onHost, Launchers.asUser(65501)));
                Peer other = Agent.start(onHost)) {
            List.of(own, other).forEach(each -> each.run(there -> there.listen()));

            assertThat(outcomeOf(join(asUser, List.of(Launchers.JAVA, "-jar", jar, "status", "--host", "--off"))))
                    .contains("Upgrades are off", "is out of reach", "exit 1");
            assertThat(outcomeOf(join(asUser, List.of("sh", script.toString(), "off", "--host"))))
                    .contains("is hidden. Run this as its user", "exit 1");
        }
    }

    private String outcomeOf(List<String> command) {
        List<String> shell = List.of("sh", "-c", "\"$@\" 2>&1; echo exit $?", "sh");
        return new String(Commands.run(join(shell, command).toArray(String[]::new)), StandardCharsets.UTF_8);
    }

    private long countServers() {
        List<String> grep = List.of("sh", "-c", "cat /proc/[0-9]*/task/*/comm 2>/dev/null || true");
        return new String(Commands.run(join(onHost, grep).toArray(String[]::new)), StandardCharsets.UTF_8)
                .lines()
                .filter("smc-status"::equals)
                .count();
    }
}
