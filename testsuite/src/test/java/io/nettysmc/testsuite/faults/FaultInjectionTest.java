package io.nettysmc.testsuite.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.testsuite.support.Namespaces;
import io.nettysmc.testsuite.support.Peer;
import io.nettysmc.testsupport.FullOnly;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Injects faults on shared memory and TCP. The calls of RDMA are failed in the engine's simulation instead. */
@FullOnly
class FaultInjectionTest {
    private static final int MOST_FAILURES = Integer.getInteger("smc.faults.failures", 3);

    /** In the peer: the sites of the end under test. */
    private static List<Faults.Site> sites;

    @ParameterizedTest(name = "at the client: {0}")
    @ValueSource(booleans = {true, false})
    void theLoopLivesNothingLeaksAndTheStreamIsWholeOrFailsLoudly(boolean atClient, @TempDir Path folder)
            throws IOException {
        failEachSite(atClient, folder, Peer.start("-javaagent:" + agentJar(folder)));
    }

    /** Behind a service address, two ends in one network namespace cannot tell that they are, and use the directory. */
    @ParameterizedTest(name = "at the client: {0}")
    @ValueSource(booleans = {true, false})
    void theSameThroughASharedDirectory(boolean atClient, @TempDir Path folder) throws Exception {
        Namespaces.assumeAvailable();
        String setUp = """
                ip link set lo up
                ip address add 10.77.0.1/32 dev lo
                ip address add 10.77.0.2/32 dev lo
                ip route add 10.96.0.1 dev lo src 10.77.0.2
                nft 'add table ip test; add chain ip test out { type nat hook output priority 0; }'
                nft add rule ip test out ip daddr 10.96.0.1 dnat to 10.77.0.1
                exec "$@"
                """;
        Path directory = Files.createDirectory(folder.resolve("shared"));
        failEachSite(
                atClient,
                folder,
                Peer.start(
                        List.of("unshare", "--net", "sh", "-ec", setUp, "sh"),
                        "-javaagent:" + agentJar(folder),
                        "-Dio.nettysmc.sharedDirectory=" + directory,
                        "-D" + Trial.LISTEN_AT + "=10.77.0.1",
                        "-D" + Trial.CONNECT_TO + "=10.96.0.1"));
    }

    private static void failEachSite(boolean atClient, Path folder, Peer peer) {
        String file = folder.resolve("sent").toString();
        try (peer) {
            int count = peer.get(there -> findSites(atClient, Path.of(file)));
            Map<String, Integer> tally = new TreeMap<>();
            List<String> failures = new ArrayList<>();
            for (int i = 0; i < count && failures.size() < MOST_FAILURES; i++) {
                int index = i;
                String outcome = peer.get(there -> failAt(sites.get(index), atClient, Path.of(file)));
                if (outcome.startsWith("At ")) {
                    failures.add(outcome);
                } else {
                    tally.merge(outcome, 1, Integer::sum);
                }
            }
            System.out.println(count + " sites at the " + (atClient ? "client" : "server") + ": " + tally);
            assertThat(failures).isEmpty();
            // Timers decide whether a few sites are passed.
            assertThat(tally.getOrDefault("not reached", 0)).isLessThan(count / 10);
            assertThat(tally)
                    .containsKeys(
                            "allocation ON_TCP",
                            "allocation FAILED_LOUDLY",
                            "system call ON_TCP",
                            "system call FAILED_LOUDLY");
        }
    }

    /** The jar needs only a manifest, since the agent's class is on the class path. */
    private static Path agentJar(Path folder) throws IOException {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
        manifest.getMainAttributes().putValue("Premain-Class", FaultAgent.class.getName());
        Path jar = folder.resolve("faults.jar");
        new JarOutputStream(Files.newOutputStream(jar), manifest).close();
        return jar;
    }

    private static int findSites(boolean atClient, Path file) {
        Logger.getLogger("").setLevel(Level.OFF); // Each fault would print its stack.
        Trial.warmUp(atClient, file);
        Faults.aimAt(null);
        assertThat(Trial.run(atClient, file)).isEqualTo(Trial.Outcome.ON_SHARED_MEMORY);
        sites = List.copyOf(Faults.passed());
        return sites.size();
    }

    private static String failAt(Faults.Site site, boolean atClient, Path file) {
        Faults.aimAt(site);
        try {
            Trial.Outcome outcome = Trial.run(atClient, file);
            return Faults.passed().contains(site)
                    ? (site.isAllocation() ? "allocation " : "system call ") + outcome
                    : "not reached";
        } catch (RuntimeException | Error e) {
            return "At " + site + ": " + e + '\n';
        }
    }
}
