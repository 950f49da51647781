package io.nettysmc.testsuite.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.testsuite.support.Agent;
import io.nettysmc.testsuite.support.Peer;
import io.nettysmc.testsuite.support.Scale;
import io.nettysmc.testsuite.support.Waiting;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

/** The cases on Netty's epoll channels, in a JVM that has the agent. */
class AgentDifferentialTest {
    @ParameterizedTest
    @ValueSource(
            classes = {
                HostDifferentialTest.Scripts.class,
                HostDifferentialTest.Transfers.class,
                HostDifferentialTest.Regressions.class,
                HostDifferentialTest.GroupShutdown.class
            })
    void passUnderTheAgent(Class<?> cases) {
        int scripts = Integer.getInteger("smc.scripts", Scale.of(100, 1000));
        int transfers = Integer.getInteger("smc.transfers", Scale.of(6, 24));
        long seed = Long.getLong("smc.seed", 1);
        try (Peer peer =
                Agent.start("-Dsmc.scripts=" + scripts, "-Dsmc.transfers=" + transfers, "-Dsmc.seed=" + seed)) {
            peer.runWithin(Waiting.DEADLINE.multipliedBy(10), there -> run(cases));
        }
    }

    private static void run(Class<?> cases) {
        SummaryGeneratingListener listener = new SummaryGeneratingListener();
        LauncherFactory.create()
                .execute(
                        LauncherDiscoveryRequestBuilder.request()
                                .selectors(DiscoverySelectors.selectClass(cases))
                                .build(),
                        listener);
        assertThat(listener.getSummary().getFailures())
                .extracting(failure -> failure.getTestIdentifier().getUniqueId() + ": " + failure.getException())
                .isEmpty();
        assertThat(listener.getSummary().getTestsSucceededCount()).isPositive();
        assertThat(Agent.count("SHARED_MEMORY_BYTES_RECEIVED")).isPositive();
    }
}
