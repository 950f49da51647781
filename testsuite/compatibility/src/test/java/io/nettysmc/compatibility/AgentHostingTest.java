package io.nettysmc.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.testsupport.Checkout;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The running agent leaves the program its class loaders, its threads, its output streams and its exit. */
class AgentHostingTest {
    /** With these settings, lines come from the event loops and at the exit. */
    private static final String TALKATIVE = Checkout.AGENT_FLAG + "=debug=true,report=true";

    @Test
    void keepsNothingOfAProgramThatHasBeenDropped() throws Exception {
        Output output = Jdk.OWN
                .run(
                        "-XX:SoftRefLRUPolicyMSPerMB=0",
                        Checkout.AGENT_FLAG,
                        "app.Redeployed",
                        Jdk.NETTY_PROGRAMS.toString())
                .succeeds();
        assertThat(output.out().lines()).containsExactly("moved=true", "collected=true", "threadsLeft=0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"redirected", "throwing", "locked"})
    void doesNotUseSystemErr(String how) throws Exception {
        Output output = Jdk.OWN.run(TALKATIVE, "app.ChangedStandardError", how).succeeds();
        assertThat(output.out().lines()).containsExactly("moved=true");
        assertThat(output.err()).contains("moved from TCP to SHARED_MEMORY", "smc-agent: upgrades=2");
    }

    @Test
    void standardErrorMayBeClosed() throws Exception {
        Output output =
                Jdk.OWN.run(TALKATIVE, "app.ChangedStandardError", "closed").succeeds();
        assertThat(output.out().lines()).containsExactly("moved=true");
    }

    @Test
    void standardErrorMayBeAFullPipe(@TempDir Path folder) throws Exception {
        List<String> launcher = List.of("sh", "-c", "mkfifo \"$0\" && exec \"$@\" 2<>\"$0\"", folder + "/pipe");
        Output output = Jdk.OWN
                .run(launcher, TALKATIVE, "app.ChangedStandardError", "full")
                .succeeds();
        assertThat(output.out().lines()).containsExactly("moved=true");
    }

    @Test
    void endsAfterTheProgramsHooksAndLeavesTheJvmNothingToWaitFor() throws Exception {
        Output output = Jdk.OWN
                .run("--add-exports=java.base/jdk.internal.access=ALL-UNNAMED", TALKATIVE, "app.Exiting")
                .exitsWith(7);
        assertThat(output.out().lines()).containsExactly("moved=true", "inSystemCall=[]");
        assertThat(Agent.reported(output, "upgrades")).isEqualTo(2);
    }
}
