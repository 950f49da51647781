package io.nettysmc.agent;
import java.net.MalformedURLException;
import java.util.Collections;
import java.util.Map;

import java.lang.instrument.Instrumentation;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;

/** The one class that the agent puts on the application's class path. It never stops a JVM from starting. */
public final class Premain {
    private static final int FIRST_JAVA = 17;

    /** Null unless the agent is on. */
    private static volatile Class<?> installer;

    private Premain() {}

    /** Called by the JVM. */
    public static void premain(String arguments, Instrumentation instrumentation) {
        try {
            String system = System.getProperty("os.name");
            String java = System.getProperty("java.specification.version");
            if (!"Linux".equals(system) || java.startsWith("1.") || Integer.parseInt(java) < FIRST_JAVA) {
                stayOff("it needs Linux and Java 17 or later, and this is Java " + java + " on " + system);
                return;
            }
            Class<?> loaded = load("io.nettysmc.agent.Installer");
            loaded.getMethod("install", String.class, Instrumentation.class)
                    .invoke(null, arguments == null ? "" : arguments, instrumentation);
            installer = loaded;
        } catch (InvocationTargetException e) {
            stayOff(e.getCause());
        } catch (Throwable t) {
            stayOff(t);
        }
    }

    /** Runs the status command, for {@code java -jar}. */
    public static void main(String[] args) throws ReflectiveOperationException, MalformedURLException {
        System.exit((Integer) load("io.nettysmc.engine.monitor.StatusCommand")
                .getMethod("run", String[].class)
                .invoke(null, (Object) args));
    }

    /** Loads a class of the agent's own, in a new class loader. */
    private static Class<?> load(String name) throws ReflectiveOperationException, MalformedURLException {
        URL jar = Premain.class.getProtectionDomain().getCodeSource().getLocation();
        ClassLoader platform = (ClassLoader)
                ClassLoader.class.getMethod("getPlatformClassLoader").invoke(null);
        return new URLClassLoader(new URL[] {new URL("jar:" + jar + "!/smc-agent/")}, platform).loadClass(name);
    }

    /**
     * The totals so far, by name: the engine's counters, and for each reason how often it has kept a connection on
     * TCP. It is empty if the agent is off. Any thread.
     */
    @SuppressWarnings("unchecked")
    public static Map<String, Long> counters() throws ReflectiveOperationException {
        Class<?> loaded = installer;
        return loaded == null ? Collections.emptyMap() : (Map<String, Long>) loaded.getMethod("counters").invoke(null);
    }

    private static void stayOff(Object cause) {
        System.err.println("smc-agent: everything stays on TCP: " + cause);
    }
}
