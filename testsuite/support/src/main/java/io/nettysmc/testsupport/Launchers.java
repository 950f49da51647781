package io.nettysmc.testsupport;

import java.nio.file.Path;
import java.util.List;

/** The starts of command lines. Each launcher ends by executing the arguments that follow it. */
public final class Launchers {
    /** The program of the JDK that runs the tests. */
    public static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    private Launchers() {}

    /** For root only. The user keeps one capability, to reach the class path wherever root has put it. */
    public static List<String> asUser(int uid) {
        return asUser(uid, "dac_override");
    }

    /** The same, with another capability in its place. */
    public static List<String> asUser(int uid, String capability) {
        return List.of(
                "setpriv",
                "--reuid=" + uid,
                "--regid=" + uid,
                "--clear-groups",
                "--securebits=+no_setuid_fixup",
                "--inh-caps=+" + capability,
                "--ambient-caps=+" + capability);
    }

    /** Limits the memory that a process may lock, even if it is root's. */
    public static List<String> withLockableBytes(int bytes) {
        String limit = "--memlock=" + bytes;
        return System.getProperty("user.name").equals("root")
                ? List.of("prlimit", limit, "setpriv", "--bounding-set=-ipc_lock")
                : List.of("prlimit", limit);
    }
}
