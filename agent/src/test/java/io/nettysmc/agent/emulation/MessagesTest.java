package io.nettysmc.agent.emulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

@Timeout(value = 90, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class MessagesTest {
    @RegisterExtension
    final Said said = new Said();

    @Test
    void aLineThatCouldMisleadWaitsUntilTheEngineWorks() throws Exception {
        Messages.sayOnceWorking("early");
        Messages.say("true in any case");
        assertThat(said.lines()).containsExactly("smc-agent: true in any case");

        Messages.onWorking();
        Messages.onWorking();
        Messages.sayOnceWorking("late");

        assertThat(said.lines()).containsOnlyOnce("smc-agent: early").endsWith("smc-agent: early", "smc-agent: late");
    }

    @Test
    void debugLinesAreLeftOutUnlessAskedFor() throws Exception {
        new Messages(false).log(Level.DEBUG, "hidden", null);
        new Messages(false).log(Level.INFO, "usual", null);
        new Messages(true).log(Level.DEBUG, "asked for", null);

        assertThat(said.lines()).containsExactly("smc-agent: usual", "smc-agent: asked for");
    }

    @Test
    void aCauseFollowsItsLine() throws Exception {
        new Messages(false).log(Level.WARNING, "it failed", new IOException("why"));

        assertThat(said.lines())
                .startsWith("smc-agent: it failed", "java.io.IOException: why")
                .doesNotContain("");
    }

    @Test
    void aBlockedOutputHoldsUpNobodyAndEveryLostLineIsCounted() throws Exception {
        CompletableFuture<Void> unblocked = new CompletableFuture<>();
        ByteArrayOutputStream output = new ByteArrayOutputStream() {
            @Override
            public void write(byte[] line) throws IOException {
                unblocked.join();
                super.write(line);
            }
        };
        Said.sendTo(output);

        IntStream.range(0, 10_000).forEach(i -> Messages.say("line " + i));
        unblocked.complete(null);
        Said.awaitWriter();

        List<String> lines = output.toString().lines().toList();
        assertThat(lines).startsWith("smc-agent: line 0", "smc-agent: line 1");
        assertThat(lines).last().asString().contains(": " + (10_000 - (lines.size() - 1)) + " lines were dropped");
    }

    @Test
    void aFailedWriteCostsOnlyItsLine() throws Exception {
        OutputStream closed = OutputStream.nullOutputStream();
        closed.close();
        Said.sendTo(closed);
        Messages.say("lost");

        ByteArrayOutputStream output = new ByteArrayOutputStream();
        Said.sendTo(output);
        Messages.say("next");
        Said.awaitWriter();

        assertThat(output).hasToString("smc-agent: next\n");
    }
}
