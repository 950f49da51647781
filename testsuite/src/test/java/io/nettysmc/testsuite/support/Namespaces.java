package io.nettysmc.testsuite.support;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;

/** Whether tests can make namespaces here. Where they cannot, the lab runs those that have the tag. */
public final class Namespaces {
    public static final String TAG = "namespaces";

    private Namespaces() {}

    public static void assumeAvailable() throws IOException, InterruptedException {
        Process check = new ProcessBuilder("sh", "-c", "[ $(id -u) = 0 ] && ../scripts/containers check").start();
        assumeTrue(check.waitFor() == 0, "Only root makes these namespaces");
    }
}
