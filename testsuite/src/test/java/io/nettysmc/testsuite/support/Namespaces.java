package io.nettysmc.testsuite.support;

import io.nettysmc.testsupport.Needs;
import java.io.IOException;

/** Whether tests can make namespaces here. Where they cannot, the lab runs those that have the tag. */
public final class Namespaces {
    public static final String TAG = "namespaces";

    private Namespaces() {}

    public static void assumeAvailable() throws IOException, InterruptedException {
        Needs.command("Only root makes these namespaces", "sh", "-c", "[ $(id -u) = 0 ]");
        Needs.containers();
    }
}
