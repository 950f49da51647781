package io.nettysmc.agent;

import io.nettysmc.agent.emulation.BackgroundDriver;
import io.nettysmc.agent.emulation.Engine;
import io.nettysmc.agent.emulation.Messages;
import io.nettysmc.agent.hooks.JdkHooks;
import io.nettysmc.agent.hooks.NettyHooks;
import io.nettysmc.agent.rewrite.Bridge;
import io.nettysmc.agent.rewrite.JdkRewriter;
import io.nettysmc.agent.rewrite.NettyRewriter;
import io.nettysmc.engine.status.Counters;
import java.lang.instrument.Instrumentation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Starts the agent, in its own class loader. */
public final class Installer {
    /** The JDK runs its own shutdown hooks in the order of ten slots. The program's hooks have the second. */
    private static final int EXIT_SLOT = 8;

    private Installer() {}

    /** If this throws, the program stays on TCP, since no socket is tracked until all its hooks are in place. */
    public static void install(String arguments, Instrumentation instrumentation) throws ReflectiveOperationException {
        Engine.configure(arguments);
        grantAccess(instrumentation);
        javaLangAccess(
                "registerShutdownHook",
                new Class<?>[] {int.class, boolean.class, Runnable.class},
                EXIT_SLOT,
                false,
                (Runnable) BackgroundDriver::onExit);
        Bridge.define(List.of(NettyHooks.class, JdkHooks.class));
        NettyRewriter.install(instrumentation);
        String obstacle = JdkRewriter.install(instrumentation);
        Messages.say((obstacle == null
                        ? "hooked the JDK's selector, for Netty's NIO"
                        : "Netty's NIO stays on TCP: " + obstacle)
                + ". Each Netty's epoll is hooked as it loads");
    }

    /** See {@link Premain#counters}. */
    public static Map<String, Long> counters() {
        return Counters.totals();
    }

    /** Opens the JDK's packages to this class loader alone. Native access can only be given to all unnamed modules. */
    private static void grantAccess(Instrumentation instrumentation) throws ReflectiveOperationException {
        Set<Module> own = Set.of(Installer.class.getModule());
        Map<String, Set<Module>> opened = new HashMap<>();
        for (String name : List.of(Bridge.PACKAGE, "java.io", "sun.net", "sun.nio.ch", "jdk.internal.access")) {
            opened.put(name, own);
        }
        instrumentation.redefineModule(Object.class.getModule(), Set.of(), Map.of(), opened, Set.of(), Map.of());
        if (Runtime.version().feature() >= 24) {
            javaLangAccess("addEnableNativeAccessToAllUnnamed", new Class<?>[0]);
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
