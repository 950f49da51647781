package io.nettysmc.agent.emulation;

import io.nettysmc.engine.linux.DaemonThreads;
import io.nettysmc.engine.monitor.AgentState;
import java.lang.instrument.Instrumentation;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The agent's part of the status report. Any thread. */
public final class AgentStatus implements AgentState {
    /**
     * To answer needs the native library. Within this time {@code main} may say where that is unpacked, and a JVM that
     * ends sooner pays nothing. A command waits for it.
     */
    private static final long GRACE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static volatile @Nullable Instrumentation instrumentation;

    AgentStatus() {}

    /** Has the agent answer soon, even if the program opens no socket, and whatever becomes of the hooks. */
    public static void start(Instrumentation given) {
        instrumentation = given;
        new DaemonThreads(STARTING_THREAD)
                .newThread(() -> {
                    LockSupport.parkNanos(GRACE_NANOS);
                    Engine.startAnswering();
                })
                .start();
    }

    @Override
    public @Nullable String whyOff() {
        return Engine.whyOff();
    }

    @Override
    public @Nullable PlainSocket describe(int fd) {
        AppSocket socket = Descriptors.find(fd);
        return socket == null ? null : socket.describe();
    }

    @Override
    public boolean hasAsynchronousChannels() {
        Instrumentation jvm = instrumentation;
        return jvm != null
                && Stream.of(jvm.getInitiatedClasses(null))
                        .anyMatch(type -> type.getName().equals("sun.nio.ch.UnixAsynchronousSocketChannelImpl"));
    }

    @Override
    public void updateTotals() {
        Descriptors.tellCounts();
    }
}
