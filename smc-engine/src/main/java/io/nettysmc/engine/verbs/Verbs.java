package io.nettysmc.engine.verbs;

import io.nettysmc.engine.status.Log;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Whether this process can use RDMA. Any thread may ask. The first question loads native code, and settles it. */
public final class Verbs {
    private static final Pattern MEMLOCK = Pattern.compile("Max locked memory +(\\d{1,18}) ");

    private Verbs() {}

    public static boolean isAvailable() {
        return unavailabilityCause() == null;
    }

    public static @Nullable VerbsUnavailableException unavailabilityCause() {
        return Outcome.CAUSE;
    }

    public static void ensureAvailability() throws VerbsUnavailableException {
        VerbsUnavailableException cause = unavailabilityCause();
        if (cause != null) {
            throw new VerbsUnavailableException(cause.reason(), Log.describe(cause), cause);
        }
    }

    /** The soft limit on locked memory in bytes, or {@link Long#MAX_VALUE} if there is none. Needs no RDMA. */
    public static long memlockLimit() throws IOException {
        Matcher limit = MEMLOCK.matcher(Files.readString(Path.of("/proc/self/limits")));
        return limit.find() ? Long.parseLong(limit.group(1)) : Long.MAX_VALUE;
    }

    private static final class Outcome {
        @SuppressWarnings("StaticAssignmentOfThrowable") // Kept as a cause, and never thrown itself.
        static final @Nullable VerbsUnavailableException CAUSE = load();

        private static @Nullable VerbsUnavailableException load() {
            try {
                VerbsLoader.load(Path.of("/dev/infiniband"));
                return null;
            } catch (VerbsUnavailableException e) {
                return e;
            }
        }
    }
}
