package io.nettysmc.testsuite.support;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.stream.Collectors.toMap;

import java.util.Map;
import java.util.stream.Stream;

/** The stand-in for libibverbs, on which {@code testsuite/stand-in/run} may have started this JVM. */
public final class StandIn {
    private StandIn() {}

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
