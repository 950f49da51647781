package io.nettysmc.agent.hooks;

import io.nettysmc.agent.emulation.KernelCalls;
import java.io.FileDescriptor;

/**
 * The descriptor numbers of the JDK's objects. Until every hook is in place {@link JdkInternals} may be broken, so each
 * is -1, of which nothing is known.
 */
public final class JdkNumbers {
    private static volatile boolean known;

    private JdkNumbers() {}

    /** Every hook is in place. Throws {@link LinkageError} if this JDK lacks something that the hooks use. */
    public static void reveal() {
        JdkInternals.check();
        KernelCalls.use(new JdkInternals.ThreadSignals());
        known = true;
    }

    static boolean areKnown() {
        return known;
    }

    static int of(FileDescriptor fd) {
        return known ? JdkInternals.numberOf(fd) : -1;
    }

    static int ofChannel(Object channel) {
        return known ? JdkInternals.descriptorOfChannel(channel) : -1;
    }

    static int ofSelector(Object selector) {
        return known ? JdkInternals.descriptorOfSelector(selector) : -1;
    }
}
