package io.nettysmc.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import app.sockets.Opening;
import io.nettysmc.testsupport.Checkout;
import io.nettysmc.testsupport.FullOnly;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Plays each {@link SocketScript} on the JDK's sockets without the agent and with it, and compares every outcome.
 * {@code -Dsmc.seed} gives the first seed, and {@code -Dsmc.scripts} their number.
 */
class JdkComparisonTest {
    private static final long FIRST_SEED = Long.getLong("smc.seed", 0);
    private static final String AT_ONCE = Checkout.AGENT_FLAG + "=upgradeThreshold=0";

    /** A few steps' traffic, so that the move falls among the steps. */
    private static final String LATER = Checkout.AGENT_FLAG + "=upgradeThreshold=16k";

    private static final String NO_AGENT = "-Dagent=none";

    @TempDir
    Path folder;

    @Test
    void aFewScriptsAgree() throws Exception {
        assertThat(compare(Jdk.OWN, LATER, LATER, 20, null)).isPositive();
    }

    @FullOnly
    @ParameterizedTest
    @MethodSource(Jdk.EACH)
    void movingAtOnce(Jdk jdk) throws Exception {
        assertThat(compare(jdk, AT_ONCE, AT_ONCE, 200, keys())).isPositive();
    }

    @FullOnly
    @ParameterizedTest
    @MethodSource(Jdk.EACH)
    void movingAmongTheSteps(Jdk jdk) throws Exception {
        assertThat(compare(jdk, LATER, LATER, 200, keys())).isPositive();
    }

    @FullOnly
    @ParameterizedTest
    @MethodSource(Jdk.EACH)
    void withAPlainPeer(Jdk jdk) throws Exception {
        Path keys = keys();
        assertThat(compare(jdk, AT_ONCE, NO_AGENT, 50, keys)).isZero();
        assertThat(compare(jdk, NO_AGENT, AT_ONCE, 50, keys)).isZero();
    }

    /** The control: no outcome may depend on chance. */
    @FullOnly
    @Test
    void theJdkAgreesWithItself() throws Exception {
        assertThat(compare(Jdk.OWN, NO_AGENT, NO_AGENT, 200, keys())).isZero();
    }

    /** Returns the number of upgrades. Without keys, no script uses TLS. */
    private static long compare(Jdk jdk, String clientFlag, String serverFlag, int scripts, Path keys)
            throws IOException {
        String store = "-D" + Opening.KEYS + '=' + keys;
        try (SocketPair plain = new SocketPair(jdk, List.of(store), List.of(store));
                SocketPair tested = new SocketPair(jdk, List.of(store, clientFlag), List.of(store, serverFlag))) {
            List<String> differences = new ArrayList<>();
            for (long seed = FIRST_SEED; seed < FIRST_SEED + Integer.getInteger("smc.scripts", scripts); seed++) {
                List<String> script = SocketScript.of(seed, jdk.hasVirtualThreads(), keys != null);
                try {
                    differences.addAll(difference(seed, plain.play(script), tested.play(script)));
                } catch (AssertionError e) {
                    throw new AssertionError(String.join("\n", differences) + "\nSeed " + seed + " failed", e);
                }
            }
            assertThat(differences).isEmpty();
            return tested.counter("UPGRADES");
        }
    }

    /** The steps up to the first that differs, if one does. */
    private static List<String> difference(long seed, List<String> expected, List<String> actual) {
        for (int i = 0; i < expected.size(); i++) {
            if (!expected.get(i).equals(actual.get(i))) {
                return List.of("Seed %d:%n%s%nbut under the agent:%n%s%n"
                        .formatted(seed, String.join("\n", expected.subList(0, i + 1)), actual.get(i)));
            }
        }
        return List.of();
    }

    private Path keys() throws Exception {
        Path store = folder.resolve("keys.p12");
        List<String> command = new ArrayList<>(List.of(Child.tool("keytool"), "-keystore", store.toString()));
        command.addAll(List.of("-genkeypair", "-keyalg", "EC", "-dname", "CN=localhost", "-storepass", Opening.KEYS));
        new Child(Duration.ofMinutes(1), command).succeeds();
        return store;
    }
}
