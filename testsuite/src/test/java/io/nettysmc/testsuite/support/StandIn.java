package io.nettysmc.testsuite.support;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.stream.Collectors.toMap;

import io.nettysmc.testsupport.Checkout;
import io.nettysmc.testsupport.Needs;
import java.util.Map;
import java.util.stream.Stream;

/** The stand-in for libibverbs, on which {@code testsuite/stand-in/run} may have started this JVM. */
public final class StandIn {
    public static final String RUN = Checkout.ROOT + "/testsuite/stand-in/run";

    private StandIn() {}

    /** Only the status 69 means that something is missing: a compiler's error must fail the test. */
    public static void need() throws Exception {
        Needs.command("The stand-in cannot be had here", "sh", "-c", "\"$0\" --check; [ $? != 69 ]", RUN);
    }

    public static boolean isInUse() {
        return System.getenv("SMC_STAND_IN") != null;
    }

    /** What all processes on it have posted so far, by the names that {@code stand-in-counts} prints. */
    public static Map<String, Long> counts() {
        return Stream.of(new String(Commands.run("stand-in-counts"), US_ASCII)
                        .strip()
                        .split(" "))
                .map(count -> count.split("="))
                .collect(toMap(count -> count[0], count -> Long.parseLong(count[1])));
    }

    /** The condition of {@link OnSoftwareDevices}. */
    static boolean isInUseOrLabGuest() {
        return isInUse() || "single".equals(System.getenv("LAB_ROLE"));
    }
}
