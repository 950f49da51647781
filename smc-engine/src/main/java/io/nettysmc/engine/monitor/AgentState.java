package io.nettysmc.engine.monitor;

import org.jspecify.annotations.Nullable;

/** What the agent knows and the engine does not. It is asked only for a report, on any thread. */
public interface AgentState {
    /**
     * A TCP socket that is not the engine's.
     *
     * @param reason the name of a {@link io.nettysmc.engine.status.Reason}
     */
    record PlainSocket(String reason, String message, long bytesRead, long bytesWritten) {}

    /** While a process has a thread of this name, its agent is about to answer. Linux keeps 15 letters of it. */
    String STARTING_THREAD = "smc-agent-start";

    /** Why the agent takes no socket at all until a restart, as a sentence, or null. */
    @Nullable
    String whyOff();

    /** Null if the agent's hooks have never seen that descriptor. */
    @Nullable
    PlainSocket describe(int fd);

    /** Why the JDK's own sockets are not hooked, or null if they are. */
    @Nullable
    String whyJdkIsNotHooked();

    /** Whether the program has made an {@code AsynchronousSocketChannel}. */
    boolean hasAsynchronousChannels();

    /** Adds the last few calls on each of the kernel's sockets to the process's totals. */
    void updateTotals();
}
