package io.nettysmc.engine.verbs;

import com.ibm.disni.util.MemoryUtils;
import com.ibm.disni.verbs.RdmaVerbs;
import com.ibm.disni.verbs.impl.NativeDispatcher;
import io.nettysmc.engine.linux.Linux;
import io.nettysmc.engine.linux.NativeLibraries;
import io.nettysmc.engine.settings.SettingSources;
import io.nettysmc.engine.settings.Settings;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Whether this process can use RDMA. Any thread may ask. The first question loads native code, and settles it. */
public final class Verbs {
    private static final String LIBRARY = "smc_verbs";
    private static final String LIBDISNI = "libdisni.so";
    private static final Pattern MEMLOCK = Pattern.compile("Max locked memory +(\\d{1,18}) ");

    private Verbs() {}

    /** The cause and the cure, or null if it can. The reason is {@link Reason#NO_FABRIC} if there is no device. */
    public static @Nullable Refusal unavailabilityCause() {
        return Outcome.CAUSE;
    }

    static void ensureAvailability() throws Refusal {
        if (Outcome.CAUSE != null) {
            throw Outcome.CAUSE;
        }
    }

    /** The soft limit on locked memory in bytes, or {@link Long#MAX_VALUE} if there is none. Needs no RDMA. */
    public static long memlockLimit() throws IOException {
        Matcher limit = MEMLOCK.matcher(Files.readString(Path.of("/proc/self/limits")));
        return limit.find() ? Long.parseLong(limit.group(1)) : Long.MAX_VALUE;
    }

    private static final class Outcome {
        @SuppressWarnings("StaticAssignmentOfThrowable") // A refusal has no stack trace.
        static final @Nullable Refusal CAUSE = tryLoad(HostAdapters.DEVICES);
    }

    /** DiSNI comes last, since it calls the library as it starts. */
    static @Nullable Refusal tryLoad(Path deviceFolder) {
        try {
            checkDevice(deviceFolder);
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
                throw unavailable(
                        "libibverbs cannot be loaded (" + error + "). Install rdma-core 32 or later: the packages"
                                + " libibverbs1 and ibverbs-providers on Debian and Ubuntu, libibverbs on Red Hat");
            }
            RdmaVerbs.open();
            return null;
        } catch (Refusal e) {
            return e;
        } catch (IOException | LinkageError e) {
            return unavailable("RDMA support cannot be loaded (" + e + "). Only one class loader of a JVM can have it");
        }
    }

    private static void checkDevice(Path deviceFolder) throws Refusal {
        String[] devices = deviceFolder.toFile().list((folder, name) -> name.startsWith("uverbs"));
        if (devices == null || devices.length == 0) {
            throw new Refusal(
                    Reason.NO_FABRIC,
                    "There is no RDMA device in " + deviceFolder + ". If this host has an RDMA adapter, load its driver"
                            + " and ib_uverbs; in a container, pass that folder in");
        }
    }

    private static void checkBuild() throws Refusal {
        if (!NativeLibraries.isBundled(LIBRARY)) {
            throw unavailable(
                    "RDMA on " + System.getProperty("os.arch") + " was left out of this build of netty-transport-smc."
                            + " Install the verbs headers (libibverbs-dev or rdma-core-devel), and build it again");
        }
    }

    /** Checks that DiSNI may use {@code sun.nio.ch}. Naming one of its classes here does not initialise it. */
    private static void checkExport() throws Refusal {
        Module disni = MemoryUtils.class.getModule();
        if (!Object.class.getModule().isExported("sun.nio.ch", disni)) {
            throw unavailable("RDMA needs a JVM flag. Add --add-exports java.base/sun.nio.ch="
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
            throw unavailable(
                    LIBDISNI + " is loaded or on java.library.path, and cannot share a JVM with this transport's RDMA."
                            + " If the application does not use DiSNI itself, add -D"
                            + SettingSources.PROPERTY_PREFIX + Settings.IGNORE_LIBDISNI + "=true");
        }
    }

    private static Refusal unavailable(String sentence) {
        return new Refusal(Reason.RDMA_UNAVAILABLE, sentence);
    }
}
