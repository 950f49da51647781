package io.nettysmc.testsuite.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBufAllocator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

/** Shows that the leak check can fail, in a class that does nothing to ask for it. */
class LeakCheckTest {
    private static final String PLANTED = "smc.planted";

    @Test
    void aLeakFailsItsClass() {
        assertThat(run("leaks").getFailures())
                .singleElement()
                .satisfies(failure ->
                        assertThat(failure.getException()).hasMessageContainingAll("Leaked 1 buffer", "Planted.leaks"));
    }

    @Test
    void aReleasedBufferDoesNot() {
        TestExecutionSummary summary = run("releases");
        assertThat(summary.getTestsSucceededCount()).isOne();
        assertThat(summary.getFailures()).isEmpty();
    }

    @Test
    void aLeakInAPeerFailsItsTest() {
        Peer peer = Peer.start();
        peer.run(node -> ByteBufAllocator.DEFAULT.directBuffer());

        assertThatThrownBy(peer::close).hasMessageContainingAll("Leaked 1 buffer", "aLeakInAPeerFailsItsTest");
    }

    private static TestExecutionSummary run(String method) {
        SummaryGeneratingListener listener = new SummaryGeneratingListener();
        LauncherFactory.create()
                .execute(
                        LauncherDiscoveryRequestBuilder.request()
                                .selectors(DiscoverySelectors.selectMethod(Planted.class, method))
                                .configurationParameter(PLANTED, "true")
                                .build(),
                        listener);
        return listener.getSummary();
    }

    @EnabledIf("launchedOnPurpose")
    static class Planted {
        static boolean launchedOnPurpose(ExtensionContext context) {
            return context.getConfigurationParameter(PLANTED).isPresent();
        }

        @Test
        void leaks() {
            ByteBufAllocator.DEFAULT.directBuffer();
        }

        @Test
        void releases() {
            assertThat(ByteBufAllocator.DEFAULT.directBuffer().release()).isTrue();
        }
    }
}
