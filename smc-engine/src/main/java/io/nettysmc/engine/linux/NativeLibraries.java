package io.nettysmc.engine.linux;

import static java.util.Objects.requireNonNull;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Loads the engine's JNI libraries from the jar. Each class loader gets a copy of its own, and methods are bound one by
 * one and not by their classes' names, so that relocating the classes does no harm.
 */
public final class NativeLibraries {
    private static final String ARCH = System.getProperty("os.arch", "").replace("amd64", "x86_64");

    private NativeLibraries() {}

    /** Whether the jar holds the library {@code name} for this architecture. */
    public static boolean isBundled(String name) {
        try (InputStream library = read(name)) {
            return library != null;
        } catch (IOException e) {
            return false;
        }
    }

    /** Asks the class loader for a stream, since the agent's holds its jar in memory and has no URLs. */
    private static @Nullable InputStream read(String name) {
        ClassLoader loader = NativeLibraries.class.getClassLoader();
        return loader == null
                ? ClassLoader.getSystemResourceAsStream(resource(name))
                : loader.getResourceAsStream(resource(name));
    }

    /** No name here begins with "libnetty", since builds that relocate Netty rename such files. */
    private static String resource(String name) {
        return "META-INF/native/lib" + name + '_' + ARCH + ".so";
    }

    /**
     * Loads {@code name}, and binds each native method of the given classes to the function that has the class's prefix
     * and the method's name, if there is one.
     *
     * @throws UnsatisfiedLinkError with the cause and the cure
     */
    public static void load(String name, Map<Class<?>, String> prefixes) {
        if (!isBundled(name)) {
            throw new UnsatisfiedLinkError("The native library " + resource(name) + " is missing."
                    + " Keep META-INF/native in a fat jar, and build smc-engine for " + ARCH + '.');
        }
        NativeFolders.tryEach(folder -> loadIn(folder, name, prefixes));
    }

    private static void loadIn(Path folder, String name, Map<Class<?>, String> prefixes) throws IOException {
        Path file = newFile(folder.toRealPath(), name);
        try {
            // This stream keeps the file private, and needs none of the JDK's direct memory, which may be used up.
            try (InputStream library = requireNonNull(read(name));
                    OutputStream output = new FileOutputStream(file.toFile())) {
                library.transferTo(output);
            }
            System.load(file.toString());
            prefixes.forEach((owner, prefix) -> bindAll(file, owner, prefix));
        } finally {
            Files.delete(file);
        }
    }

    /**
     * Makes a file that only this user can write. {@link Files#createTempFile} would start the JDK's security providers
     * and fix its folder for temporary files, which the program may have yet to configure.
     */
    private static Path newFile(Path folder, String name) throws IOException {
        while (true) {
            // The first library's JNI_OnLoad reads this class's name from the file's, to bind the bind method.
            Path file = folder.resolve("lib" + name + System.nanoTime() + '@' + NativeLibraries.class.getName());
            try {
                return Files.createFile(
                        file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
            } catch (FileAlreadyExistsException ignored) {
                // The next name differs.
            }
        }
    }

    private static void bindAll(Path file, Class<?> owner, String prefix) {
        for (Method method : owner.getDeclaredMethods()) {
            if (Modifier.isNative(method.getModifiers())) {
                String descriptor = MethodType.methodType(method.getReturnType(), method.getParameterTypes())
                        .toMethodDescriptorString();
                bind(
                        file.toString(),
                        prefix + method.getName().replace("_", "_1"),
                        owner,
                        method.getName(),
                        descriptor);
            }
        }
    }

    private static native boolean bind(String file, String symbol, Class<?> owner, String name, String descriptor);
}
