package io.nettysmc.testsuite.status;

import static io.nettysmc.testsuite.support.Waiting.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.channel.DataPath;
import io.nettysmc.engine.settings.Policy;
import io.nettysmc.testsuite.support.Agent;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Peer;
import io.nettysmc.testsuite.support.Statuses;
import io.nettysmc.testsuite.support.Tool;
import io.nettysmc.testsupport.FullOnly;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The command {@code compare}, on a service under load. What it measures is no matter for a test. */
@FullOnly
class CompareTest {
    @AutoClose
    private final Node client = Node.smc();

    @AutoClose
    private final Peer service = Agent.start();

    private final String pid = Long.toString(service.pid());

    private End connect(Node node) {
        return node.connect(service.get(there -> there.answering().listen()));
    }

    private static String jar(int exitStatus, String... arguments) throws Exception {
        return Tool.AGENT_JAR.run(exitStatus, List.of(), arguments);
    }

    private String whyOff() throws Exception {
        return Statuses.of(Tool.AGENT_JAR, service).whyOff();
    }

    @ParameterizedTest(name = "found off: {0}")
    @ValueSource(booleans = {false, true})
    void bothSidesAreMeasuredOnTheirPathsAndTheSwitchStays(boolean off) throws Exception {
        jar(0, "status", pid, off ? "--off" : "--on");
        End end = connect(client);
        try (Load load = new Load(List.of(end))) {
            assertThat(jar(0, "compare", pid, "--time", "6s"))
                    .containsPattern("CPU ms for each MB +[\\d.]+ \\+- [\\d.]+ +[\\d.]+ \\+- [\\d.]+ +(within|[+-]\\d)")
                    .containsPattern("Messages sent a second +[1-9][\\d.]* \\+- [\\d.]+ +[1-9]")
                    .containsPattern("Bytes on a fabric: 0% while off, ([5-9]\\d|100)% while on");

            assertThat(Statuses.of(Tool.AGENT_JAR, service).switchedOff()).isEqualTo(off);
            end.awaitPath(off ? DataPath.TCP : DataPath.SHARED_MEMORY);
        }
    }

    @ParameterizedTest(name = "found off: {0}")
    @ValueSource(booleans = {false, true})
    void aCommandThatIsKilledLeavesTheSwitchAsItFoundIt(boolean off) throws Exception {
        End end = connect(client);
        try (Load load = new Load(List.of(end))) {
            end.awaitPath(DataPath.SHARED_MEMORY);
            jar(0, "status", pid, off ? "--off" : "--on");
            DataPath found = off ? DataPath.TCP : DataPath.SHARED_MEMORY;
            end.awaitPath(found);
            // A turn of the opposite kind comes first, and outlasts the test, or comes after two seconds.
            Process command = Tool.AGENT_JAR.start(List.of(), List.of(), "compare", pid, "--time", off ? "1h" : "24s");
            try {
                end.awaitPath(off ? DataPath.SHARED_MEMORY : DataPath.TCP);
            } finally {
                await(command.destroyForcibly().onExit());
            }

            end.awaitPath(found);
            assertThat(whyOff()).isEqualTo(off ? Policy.KILL_SWITCH.sentence() : null);
            assertThat(jar(0, "compare", pid, "--time", "3s")).doesNotContain("under way");
        }
    }

    @Test
    void theKillSwitchEndsItAndASecondIsRefused() throws Exception {
        jar(0, "status", pid, "--off");
        End end = connect(client);
        try (Load load = new Load(List.of(end))) {
            Process command = Tool.AGENT_JAR.start(List.of(), List.of(), "compare", pid, "--time", "1h");
            try {
                end.awaitPath(DataPath.SHARED_MEMORY);
                assertThat(jar(1, "compare", pid)).contains("Another comparison is under way");

                assertThat(jar(0, "status", pid, "--off")).contains("every connection is on TCP");

                assertThat(await(command.onExit()).exitValue()).isOne();
                assertThat(command.getInputStream()).asString(UTF_8).contains("has used the kill switch");
            } finally {
                command.destroyForcibly();
            }
        }
    }

    @Test
    void trafficThatNeverLeavesTcpGivesNoResult() throws Exception {
        try (Node plain = Node.epoll();
                Load load = new Load(List.of(connect(plain)))) {
            assertThat(jar(1, "compare", pid, "--time", "6s")).contains("No traffic left TCP");
        }
    }
}
