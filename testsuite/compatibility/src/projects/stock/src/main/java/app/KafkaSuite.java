package app;

import java.util.Map;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs the class of Kafka's network tests that its argument names. It prints each outcome, and the moves meanwhile. */
public final class KafkaSuite implements TestExecutionListener {
    private long upgradesBefore;

    private KafkaSuite() {}

    public static void main(String[] args) {
        LauncherFactory.create()
                .execute(
                        LauncherDiscoveryRequestBuilder.request()
                                .configurationParameter("junit.jupiter.execution.timeout.default", "60s")
                                .configurationParameter("junit.jupiter.extensions.autodetection.enabled", "true")
                                .selectors(DiscoverySelectors.selectClass("org.apache.kafka.common.network." + args[0]))
                                .build(),
                        new KafkaSuite());
        System.exit(0);
    }

    @Override
    public void executionStarted(TestIdentifier test) {
        upgradesBefore = upgrades();
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        if (test.isTest()) {
            System.out.println(
                    result.getStatus() + " " + (upgrades() - upgradesBefore) + ' ' + test.getLegacyReportingName());
        }
        result.getThrowable().ifPresent(Throwable::printStackTrace);
    }

    private static long upgrades() {
        try {
            Class<?> agent = Class.forName("io.nettysmc.agent.Premain");
            return (Long) ((Map<?, ?>) agent.getMethod("counters").invoke(null)).get("UPGRADES");
        } catch (ReflectiveOperationException noAgent) {
            return 0;
        }
    }
}
