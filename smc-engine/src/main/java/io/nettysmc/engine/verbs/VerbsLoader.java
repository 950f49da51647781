package io.nettysmc.engine.verbs;

import com.ibm.disni.util.MemoryUtils;
import com.ibm.disni.verbs.RdmaVerbs;
import com.ibm.disni.verbs.impl.NativeDispatcher;
import io.nettysmc.engine.linux.Linux;
import io.nettysmc.engine.linux.NativeLibraries;
import io.nettysmc.engine.settings.SettingSources;
import io.nettysmc.engine.settings.Settings;
import io.nettysmc.engine.verbs.VerbsUnavailableException.Reason;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;

/** Loads the native library and starts DiSNI. DiSNI comes last, since it calls the library as it starts. */
final class VerbsLoader {
    private static final String LIBRARY = "smc_verbs";
    private static final String LIBDISNI = "libdisni.so";

    private VerbsLoader() {}

    static void load(Path deviceFolder) throws VerbsUnavailableException {
        checkDevice(deviceFolder);
        try {
            checkBuild();
            checkExport();
            checkLibdisni();
            Linux.probe();
            NativeLibraries.load(
                    LIBRARY,
                    Map.of(
                            Native.class, "Java_io_nettysmc_engine_verbs_Native_",
                            NativeDispatcher.class, "Java_com_ibm_disni_verbs_impl_NativeDispatcher_"));
            String error = Native.link(VerbsException.class);
            if (error != null) {
                throw new VerbsUnavailableException(
                        Reason.LIBIBVERBS_MISSING,
                        "libibverbs cannot be loaded (" + error + "). Install rdma-core 32 or later: the packages"
                                + " libibverbs1 and ibverbs-providers on Debian and Ubuntu, libibverbs on Red Hat");
            }
            RdmaVerbs.open();
        } catch (VerbsUnavailableException e) {
            throw e;
        } catch (IOException | LinkageError e) {
            throw new VerbsUnavailableException(
                    Reason.LOAD_FAILED,
                    "RDMA support cannot be loaded (" + e + "). Only one class loader of a JVM can have it",
                    e);
        }
    }

    private static void checkDevice(Path deviceFolder) throws VerbsUnavailableException {
        String[] devices = deviceFolder.toFile().list((folder, name) -> name.startsWith("uverbs"));
        if (devices == null || devices.length == 0) {
            throw new VerbsUnavailableException(
                    Reason.NO_DEVICE,
                    "There is no RDMA device in " + deviceFolder + ". If this host has a RoCE adapter, load its driver"
                            + " and ib_uverbs; in a container, pass that folder in");
        }
    }

    private static void checkBuild() throws VerbsUnavailableException {
        if (!NativeLibraries.isBundled(LIBRARY)) {
            throw new VerbsUnavailableException(
                    Reason.LEFT_OUT_OF_BUILD,
                    "RDMA on " + System.getProperty("os.arch") + " was left out of this build of netty-transport-smc."
                            + " Install the verbs headers (libibverbs-dev or rdma-core-devel), and build it again");
        }
    }

    /** Checks that DiSNI may use {@code sun.nio.ch}. Naming one of its classes here does not initialise it. */
    private static void checkExport() throws VerbsUnavailableException {
        Module disni = MemoryUtils.class.getModule();
        if (!Object.class.getModule().isExported("sun.nio.ch", disni)) {
            throw new VerbsUnavailableException(
                    Reason.EXPORT_FLAG_MISSING,
                    "RDMA needs a JVM flag. Add --add-exports java.base/sun.nio.ch="
                            + (disni.isNamed() ? disni.getName() : "ALL-UNNAMED"));
        }
    }

    /** DiSNI's classes bind to one native library, and ours would take the place of the application's. */
    private static void checkLibdisni() throws IOException {
        if (SettingSources.read().get(Settings.IGNORE_LIBDISNI)) {
            return;
        }
        String[] folders = System.getProperty("java.library.path", "").split(File.pathSeparator, -1);
        if (Arrays.stream(folders).anyMatch(folder -> new File(folder, LIBDISNI).exists())
                || Files.readString(Path.of("/proc/self/maps"), StandardCharsets.ISO_8859_1)
                        .contains(LIBDISNI)) {
            throw new VerbsUnavailableException(
                    Reason.LIBDISNI_PRESENT,
                    LIBDISNI + " is loaded or on java.library.path, and cannot share a JVM with this transport's RDMA."
                            + " If the application does not use DiSNI itself, add -D"
                            + SettingSources.PROPERTY_PREFIX + Settings.IGNORE_LIBDISNI + "=true");
        }
    }
}
