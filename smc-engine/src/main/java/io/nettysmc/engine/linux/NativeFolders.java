package io.nettysmc.engine.linux;

import java.io.IOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.StringJoiner;

/**
 * Finds a folder from which a native library loads: one that is writable, and not mounted noexec. Whoever can replace a
 * file there can run code in this process, so the shared directory, which peers write, is never tried.
 */
final class NativeFolders {
    private static final String WORKDIR = "io.netty.native.workdir";

    private NativeFolders() {}

    interface Attempt {
        void loadIn(Path folder) throws IOException;
    }

    /**
     * Starts where Netty unpacks its own libraries. If the operator has named a folder for those, no other is tried.
     *
     * @throws UnsatisfiedLinkError with each folder's fault, and the cure
     */
    static void tryEach(Attempt attempt) {
        String named = System.getProperty(WORKDIR);
        Path usual = Path.of(
                named != null ? named : System.getProperty("io.netty.tmpdir", System.getProperty("java.io.tmpdir")));
        StringJoiner faults = new StringJoiner(", nor in ");
        if (serves(usual, folder -> attempt.loadIn(Files.createDirectories(folder)), faults)) {
            return;
        }
        for (Path other : named == null ? others() : Set.<Path>of()) {
            if (serves(other, attempt, faults)) {
                return;
            }
        }
        throw new UnsatisfiedLinkError("A native library cannot be unpacked and loaded in " + faults
                + ". The folder must be writable, and not mounted noexec. Name another with -D" + WORKDIR + "=FOLDER.");
    }

    private static boolean serves(Path folder, Attempt attempt, StringJoiner faults) {
        try {
            attempt.loadIn(folder);
            return true;
        } catch (IOException | UnsatisfiedLinkError e) {
            faults.add(folder + " (" + e + ')');
            return false;
        }
    }

    /** The jar's folder comes last, since a server may watch it for deployments. */
    private static Set<Path> others() {
        Set<Path> folders = new LinkedHashSet<>();
        folders.add(Path.of("/var/tmp"));
        folders.add(Path.of("/dev/shm"));
        folders.add(Path.of(System.getProperty("user.home")));
        addFolderOfJar(NativeFolders.class, folders);
        // In the agent's jar, and in one that nests others, only the class loader's own class comes from a file.
        ClassLoader loader = NativeFolders.class.getClassLoader();
        if (loader != null) {
            addFolderOfJar(loader.getClass(), folders);
        }
        return folders;
    }

    private static void addFolderOfJar(Class<?> type, Set<Path> folders) {
        CodeSource source = type.getProtectionDomain().getCodeSource();
        URL jar = source == null ? null : source.getLocation();
        try {
            if (jar != null && jar.getProtocol().equals("file")) {
                folders.add(Path.of(jar.toURI()).resolveSibling(""));
            }
        } catch (URISyntaxException | IllegalArgumentException ignored) {
            // Some class loaders make URLs that name no path.
        }
    }
}
