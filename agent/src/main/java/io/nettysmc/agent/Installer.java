package io.nettysmc.agent;

import io.nettysmc.agent.emulation.AgentStatus;
import io.nettysmc.agent.emulation.Descriptors;
import io.nettysmc.agent.emulation.Engine;
import io.nettysmc.agent.emulation.Messages;
import io.nettysmc.agent.hooks.HookClasses;
import io.nettysmc.agent.rewrite.BlockHoundRewriter;
import io.nettysmc.agent.rewrite.Bridge;
import io.nettysmc.agent.rewrite.JdkRewriter;
import io.nettysmc.agent.rewrite.NettyRewriter;
import io.nettysmc.engine.ProcessState;
import java.lang.instrument.Instrumentation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Starts the agent, in its own class loader. This runs before the program's {@code main}, so it places the hooks and no
 * more: much of the JDK reads its configuration once, at its first use.
 */
public final class Installer {
    /** The JDK runs its own shutdown hooks in the order of ten slots. The program's hooks have the second. */
    private static final int EXIT_SLOT = 8;

    private Installer() {}

    /** If this throws, no socket is adopted, since the engine starts only once it has been given arguments. */
    public static void install(Instrumentation instrumentation) throws ReflectiveOperationException {
        AgentStatus.start(instrumentation);
        try {
            placeHooks(instrumentation);
        } catch (ReflectiveOperationException | RuntimeException | Error e) {
            Engine.onInstallFailed(e);
            throw e;
        }
        instrumentation.addTransformer(new GlobalMeters(), /* canRetransform= */ true);
    }

    private static void placeHooks(Instrumentation instrumentation) throws ReflectiveOperationException {
        grantAccess(instrumentation);
        javaLangAccess(
                "registerShutdownHook",
                new Class<?>[] {int.class, boolean.class, Runnable.class},
                EXIT_SLOT,
                false,
                (Runnable) Engine::onExit);
        Bridge.define(HookClasses.ALL);
        BlockHoundRewriter.install(instrumentation);
        NettyRewriter.install(instrumentation);
        String obstacle = JdkRewriter.install(instrumentation);
        if (obstacle == null) {
            Messages.sayOnceWorking("hooked the JDK's sockets. Each Netty's epoll is hooked as it loads");
        } else {
            AgentStatus.onJdkNotHooked(obstacle);
            Messages.say("everything but Netty's epoll stays on TCP: " + obstacle
                    + ". Each Netty's epoll is hooked as it loads");
        }
    }

    /** Takes the settings of one flag, which override those of the flags before it. */
    public static void addArguments(String arguments) {
        Engine.addArguments(arguments);
    }

    /** See {@link Premain#counters}. */
    public static Map<String, Long> counters() {
        Descriptors.tellCounts();
        return Engine.hasFailed() ? Map.of() : ProcessState.CURRENT.totals.byName();
    }

    /** Opens the JDK's packages, and gives native access, to the agent's module alone. */
    private static void grantAccess(Instrumentation instrumentation) throws ReflectiveOperationException {
        Module own = Installer.class.getModule();
        Map<String, Set<Module>> opened = new HashMap<>();
        for (String name : List.of(Bridge.PACKAGE, "java.io", "sun.net", "sun.nio.ch", "jdk.internal.access")) {
            opened.put(name, Set.of(own));
        }
        instrumentation.redefineModule(Object.class.getModule(), Set.of(), Map.of(), opened, Set.of(), Map.of());
        if (Runtime.version().feature() >= 24) {
            javaLangAccess("addEnableNativeAccess", new Class<?>[] {Module.class}, own);
        }
    }

    private static void javaLangAccess(String method, Class<?>[] types, Object... arguments)
            throws ReflectiveOperationException {
        Object access = Class.forName("jdk.internal.access.SharedSecrets")
                .getMethod("getJavaLangAccess")
                .invoke(null);
        Class.forName("jdk.internal.access.JavaLangAccess")
                .getMethod(method, types)
                .invoke(access, arguments);
    }
}
