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
     * To answer needs the native library. In this time from its start {@code main} may say where that is unpacked, and
     * a JVM that ends sooner pays nothing. A command waits for it.
     */
    private static final long GRACE_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** A JVM that is embedded in another program may never come to a main method. */
    private static final int MAX_LOOKS = 100;

    private static final long LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private static volatile @Nullable Instrumentation instrumentation;

    private static volatile @Nullable String whyJdkIsNotHooked;

    AgentStatus() {}

    public static void onJdkNotHooked(String why) {
        whyJdkIsNotHooked = why;
    }

    /** Has the agent answer soon, even if the program opens no socket, and whatever becomes of the hooks. */
    public static void start(Instrumentation given) {
        instrumentation = given;
        Thread main = Thread.currentThread();
        new DaemonThreads(STARTING_THREAD).newThread(() -> answerSoon(main)).start();
    }

    private static void answerSoon(Thread main) {
        for (int looks = 0; looks < MAX_LOOKS && isBeforeMain(main); looks++) {
            LockSupport.parkNanos(LOOK_NANOS);
        }
        LockSupport.parkNanos(GRACE_NANOS);
        Engine.startAnswering();
    }

    /** The JVM's first thread runs the agents and the launcher, with no frame at all between them, and then main. */
    private static boolean isBeforeMain(Thread main) {
        StackTraceElement[] frames = main.getStackTrace();
        return main.isAlive()
                && (frames.length == 0
                        || frames[frames.length - 1].getClassName().matches("(sun|java|jdk)\\..*"));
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
    public @Nullable String whyJdkIsNotHooked() {
        return whyJdkIsNotHooked;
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
