package io.nettysmc.agent;

import java.io.DataInputStream;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandles;
import java.net.URISyntaxException;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** The one class that the agent puts on the application's class path. It never stops a JVM from starting. */
public final class Premain {
    private static final int FIRST_JAVA = 17;
    private static final String FOLDER = "smc-agent/";

    /** Whether the JVM has come to the first of the agent's flags. It takes them in turn, on one thread. */
    private static boolean begun;

    /** Null until the first use. A command may run under the agent, and then shares it. */
    private static ClassLoader loader;

    /** Null unless the agent has started. */
    private static volatile Class<?> installer;

    private Premain() {}

    /** Called by the JVM, once for each flag. The first starts the agent, and each adds its settings. */
    public static void premain(String arguments, Instrumentation instrumentation) {
        try {
            if (!begun) {
                begun = true;
                start(instrumentation);
            }
            if (installer != null) {
                installer.getMethod("addArguments", String.class).invoke(null, arguments == null ? "" : arguments);
            }
        } catch (Throwable t) {
            Throwable cause = t;
            while (cause.getMessage() == null && cause.getCause() != null) {
                cause = cause.getCause();
            }
            stayOff(cause.toString());
        }
    }

    private static void start(Instrumentation instrumentation)
            throws ReflectiveOperationException, IOException, URISyntaxException {
        String system = System.getProperty("os.name");
        String java = System.getProperty("java.specification.version");
        if (!"Linux".equals(system) || java.startsWith("1.") || Integer.parseInt(java) < FIRST_JAVA) {
            stayOff("it needs Linux and Java 17 or later, and this is Java " + java + " on " + system);
            return;
        }
        Map<String, byte[]> files = readJar();
        loader = newLoader(files);
        loader.loadClass("io.nettysmc.agent.layer.AgentModule")
                .getMethod("define", Iterable.class)
                .invoke(null, files.keySet());
        Class<?> loaded = loader.loadClass("io.nettysmc.agent.Installer");
        loaded.getMethod("install", Instrumentation.class).invoke(null, instrumentation);
        installer = loaded;
    }

    /** Runs a command, for {@code java -jar}. */
    public static void main(String[] args) throws ReflectiveOperationException, IOException, URISyntaxException {
        System.exit((Integer) (loader != null ? loader : newLoader(readJar()))
                .loadClass("io.nettysmc.agent.Commands")
                .getMethod("run", String.class, String[].class)
                .invoke(null, ownJar().getPath(), args));
    }

    private static File ownJar() throws URISyntaxException {
        return new File(Premain.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    }

    /** Reads all the agent's files at once, since the jar may be replaced at any time, even during this. */
    private static Map<String, byte[]> readJar() throws IOException, URISyntaxException {
        Map<String, byte[]> files = new HashMap<>();
        try (ZipFile jar = new ZipFile(ownJar())) {
            for (ZipEntry entry : Collections.list(jar.entries())) {
                if (entry.getName().startsWith(FOLDER) && !entry.isDirectory()) {
                    files.put(entry.getName().substring(FOLDER.length()), read(jar, entry));
                }
            }
        }
        return files;
    }

    private static byte[] read(ZipFile jar, ZipEntry entry) throws IOException {
        byte[] bytes = new byte[(int) entry.getSize()];
        try (DataInputStream input = new DataInputStream(jar.getInputStream(entry))) {
            input.readFully(bytes);
            CRC32 sum = new CRC32();
            sum.update(bytes);
            if (sum.getValue() != entry.getCrc()) {
                throw new IOException("its checksum is wrong");
            }
            return bytes;
        } catch (IOException e) {
            throw new IOException(
                    jar.getName() + " is damaged, or is being replaced: " + entry.getName() + ": " + e, e);
        }
    }

    /** No loader can reach the loader's own class, so it is defined beside this one, by a method of Java 9's. */
    private static ClassLoader newLoader(Map<String, byte[]> files) throws ReflectiveOperationException {
        Class<?> type = (Class<?>) MethodHandles.Lookup.class
                .getMethod("defineClass", byte[].class)
                .invoke(MethodHandles.lookup(), (Object) files.get("io/nettysmc/agent/AgentLoader.class"));
        return (ClassLoader) type.getDeclaredConstructor(Map.class).newInstance(files);
    }

    /**
     * The totals so far, by name: the engine's counters, and for each reason how often it has kept a connection on
     * TCP. It is empty if the agent could not start. Any thread.
     */
    @SuppressWarnings("unchecked")
    public static Map<String, Long> counters() throws ReflectiveOperationException {
        Class<?> loaded = installer;
        return loaded == null ? Collections.emptyMap() : (Map<String, Long>) loaded.getMethod("counters").invoke(null);
    }

    /** Another agent may have pointed {@code System.err} elsewhere. */
    private static void stayOff(String cause) {
        try {
            new FileOutputStream(FileDescriptor.err)
                    .write(("smc-agent: everything stays on TCP: " + cause + '\n').getBytes());
        } catch (SecurityException e) {
            System.err.println("smc-agent: everything stays on TCP: " + cause);
        } catch (IOException ignored) {
            // Standard error is closed.
        }
    }
}
