package io.nettysmc.engine.linux;

import java.io.BufferedReader;
import java.io.FileReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Whether a uid that the kernel reports names one user. To a process in a user namespace, every user who is not mapped
 * there appears under the overflow uid. A JVM cannot change its namespace, since it has threads, so this is read once.
 */
public final class UserIds {
    private static final long NONE = -1;
    private static final long DEFAULT_OVERFLOW_UID = 65_534;
    private static final long NUMBER_OF_UIDS = 0xFFFF_FFFFL;
    private static final long AMBIGUOUS = findAmbiguous();

    private UserIds() {}

    /** Initialises this class, which reads files. A loop should not do that, and may find no descriptor free. */
    static void prepare() {}

    /** The effective user of this process. */
    public static int own() {
        return Syscalls.geteuid();
    }

    public static boolean namesOneUser(long uid) {
        return uid != AMBIGUOUS;
    }

    private static long findAmbiguous() {
        long overflow = DEFAULT_OVERFLOW_UID;
        try {
            overflow = numbersIn("/proc/sys/kernel/overflowuid")[0];
        } catch (IOException ignored) {
            // A sandbox hides the kernel's settings, and hardly anybody changes this one.
        }
        try {
            return mapsEveryUser(numbersIn("/proc/self/uid_map")) ? NONE : overflow;
        } catch (IOException e) {
            return overflow;
        }
    }

    /** Each line of the map has a first uid inside, a first uid outside, and a count. */
    private static boolean mapsEveryUser(long[] map) {
        return IntStream.range(0, map.length / 3)
                        .mapToLong(line -> map[3 * line + 2])
                        .sum()
                == NUMBER_OF_UIDS;
    }

    /**
     * Reads through a buffer, since a sysctl answers only the first read. {@code Files} is avoided, since its channels
     * need direct memory, which may be used up.
     */
    private static long[] numbersIn(String file) throws IOException {
        String text;
        try (BufferedReader reader = new BufferedReader(new FileReader(file, StandardCharsets.US_ASCII))) {
            text = reader.lines().collect(Collectors.joining(" "));
        }
        return Pattern.compile("\\d+")
                .matcher(text)
                .results()
                .mapToLong(number -> Long.parseLong(number.group()))
                .toArray();
    }
}
