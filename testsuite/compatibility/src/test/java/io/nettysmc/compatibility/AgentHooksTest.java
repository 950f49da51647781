package io.nettysmc.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import app.FaultyHooks;
import app.LateChange;
import app.Stock;
import io.nettysmc.testsupport.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The agent's hooks where they could be bypassed, where they fail, and where BlockHound watches them. */
class AgentHooksTest {
    private static final ClassPath NETTY = ClassPath.PROGRAMS.plus(ClassPath.OWN.only(ClassPath.NETTY + "|asm-"));

    @Test
    void adoptsTheSocketsOfJustThoseCopiesOfNettyThatCannotBypassAHook() throws Exception {
        Output output = Agent.java(NETTY, "app.Copies").succeeds();

        assertThat(output.out().lines())
                .containsExactly(
                        "unchanged=exact, adopted",
                        "newNative=exact, left alone",
                        "nestmate=exact, left alone",
                        "methodReference=exact, left alone",
                        "unchangedAfterOthers=exact, adopted");
        assertThat(output.err())
                .containsOnlyOnce("hooked the epoll of io.netty")
                .containsOnlyOnce("the native method sendToPeer")
                .containsOnlyOnce("its nested classes could call")
                .containsOnlyOnce("a method reference could call");
    }

    @ParameterizedTest
    @ValueSource(strings = {"nio", "epoll"})
    void aFaultInAHookLeavesTheStreamExactOrFailsItWithAnIoError(String transport, @TempDir Path folder)
            throws Exception {
        Output output = Child.java(
                        NETTY,
                        agent(FaultyHooks.class, folder),
                        Checkout.AGENT_FLAG + "=upgradeThreshold=0",
                        FaultyHooks.class.getName(),
                        transport)
                .succeeds();

        assertThat(output.number("exact")).as(output.out()).isGreaterThan(10);
        assertThat(output.number("failed")).as(output.out()).isGreaterThan(10);
        assertThat(output.err())
                .containsOnlyOnce("a connection stays on TCP")
                .containsOnlyOnce("the program sees as a reset")
                .doesNotContain(": null");
    }

    @Test
    void aClassOfTheJdkKeepsItsHooksIfItsNewFormCannotBeRead(@TempDir Path folder) throws Exception {
        Output output = Child.java(
                        NETTY, agent(LateChange.class, folder), Checkout.AGENT_FLAG, LateChange.class.getName())
                .succeeds();

        assertThat(output.text("result")).isEqualTo("exact");
        assertThat(output.number("sentByTheAgent")).isPositive();
        assertThat(output.err()).containsOnlyOnce("sun/nio/ch/SocketDispatcher is kept as it was");
    }

    /** The jar needs only a manifest, since the agent's class is on the class path. */
    private static String agent(Class<?> type, Path folder) throws IOException {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
        manifest.getMainAttributes().putValue("Premain-Class", type.getName());
        manifest.getMainAttributes().putValue("Can-Retransform-Classes", "true");
        Path jar = folder.resolve("other.jar");
        new JarOutputStream(Files.newOutputStream(jar), manifest).close();
        return "-javaagent:" + jar;
    }

    @ParameterizedTest(name = "BlockHound {0}, on {1}")
    @CsvSource({"from main,epoll", "first,nio", "second,epoll"})
    void blockHoundReportsTheProgramsCallsAndNoneOfTheAgents(String place, String transport) throws Exception {
        ClassPath hound = ClassPath.OWN.only("blockhound");
        List<String> flags = new ArrayList<>(Agent.FLAGS);
        if (!place.equals("from main")) {
            flags.add(place.equals("first") ? 0 : flags.size(), "-javaagent:" + hound);
        }
        try (Child server = Agent.java(NETTY, Stock.class.getName(), transport)) {
            flags.addAll(List.of("-XX:+AllowRedefinitionToAddDeleteMethods", "app.Hounded", transport, server.port()));
            Output client =
                    Child.java(NETTY.plus(hound), flags.toArray(String[]::new)).succeeds();

            assertThat(client.text("exact")).isEqualTo("true");
            assertThat(client.text("ownCallReported")).isEqualTo("true");
            assertThat(client.err()).doesNotContain("Blocking");
            assertThat(Agent.reported(client, "shared_memory")).isGreaterThan(2_000_000);
        }
    }
}
