package io.nettysmc.engine.settings;

import java.io.BufferedReader;
import java.io.File;
import java.io.FileReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** Reads how much memory this process can have: the least that its host, its cgroup and those above allow. */
final class MemoryLimit {
    /** What {@link #read} returns if no file tells. */
    static final long UNKNOWN = Long.MAX_VALUE;

    private static final long DEFAULT_MAPPINGS = 65_530;

    private final File root;
    private long least = UNKNOWN;

    private MemoryLimit(File root) {
        this.root = root;
    }

    /** In bytes, from the files below {@code root}. Those that are missing or not understood are passed over. */
    static long read(File root) {
        MemoryLimit limit = new MemoryLimit(root);
        limit.lowerTo(new File(root, "proc/meminfo"), "MemTotal:", 1024);
        List<String> mounts = linesOf(new File(root, "proc/self/mountinfo"));
        for (String line : linesOf(new File(root, "proc/self/cgroup"))) {
            // Each has a number, the controllers, which version 2 leaves out, and the path.
            String[] fields = line.split(":", 3);
            if (fields.length == 3 && (fields[1].isEmpty() || namesMemory(fields[1]))) {
                for (String mount : mounts) {
                    limit.readMount(mount, fields[1].isEmpty(), fields[2]);
                }
            }
        }
        return limit.least;
    }

    private static boolean namesMemory(String list) {
        return (',' + list + ',').contains(",memory,");
    }

    /** A mount's fourth field is the cgroup that it shows, and its fifth says where. Its type follows a dash. */
    private void readMount(String mount, boolean version2, String cgroup) {
        if (!mount.contains(version2 ? " - cgroup2 " : " - cgroup ")) {
            return;
        }
        String[] fields = mount.split(" ", -1);
        if (fields.length < 5 || !(version2 || namesMemory(fields[fields.length - 1]))) {
            return;
        }
        String shown = unescape(fields[3]);
        String prefix = shown.equals("/") ? shown : shown + '/';
        File folder = new File(root, unescape(fields[4]));
        if ((cgroup + '/').startsWith(prefix)) {
            readCgroup(folder, version2);
            for (String name : (cgroup + '/').substring(prefix.length()).split("/", -1)) {
                if (!name.isEmpty()) {
                    folder = new File(folder, name);
                    readCgroup(folder, version2);
                }
            }
        } else if (cgroup.equals("/")) {
            // Some containers name their cgroup from their own namespace, and their mount from the host's.
            readCgroup(folder, version2);
        }
    }

    /** The kernel writes these characters of a mount's paths in octal. */
    private static String unescape(String path) {
        return path.replace("\\040", " ").replace("\\011", "\t").replace("\\134", "\\");
    }

    private void readCgroup(File folder, boolean version2) {
        if (version2) {
            lowerTo(new File(folder, "memory.max"), "", 1);
            // Beyond this the kernel stalls the process until it frees memory, which it cannot take from rings.
            lowerTo(new File(folder, "memory.high"), "", 1);
        } else {
            lowerTo(new File(folder, "memory.limit_in_bytes"), "", 1);
            // This covers the cgroups above the mount too.
            lowerTo(new File(folder, "memory.stat"), "hierarchical_memory_limit ", 1);
        }
    }

    /** How many mappings a process can have, or Linux's default if no file tells. */
    static long readMappings(File root) {
        MemoryLimit limit = new MemoryLimit(root);
        limit.lowerTo(new File(root, "proc/sys/vm/max_map_count"), "", 1);
        return limit.least == UNKNOWN ? DEFAULT_MAPPINGS : limit.least;
    }

    /** Takes in the number that follows {@code label} at the start of a line. */
    private void lowerTo(File file, String label, long unit) {
        for (String line : linesOf(file)) {
            if (line.startsWith(label)) {
                try {
                    long number = Long.parseLong(
                            line.substring(label.length()).strip().split(" ", 2)[0]);
                    least = number > 0 ? Math.min(least, Math.multiplyExact(number, unit)) : least;
                } catch (NumberFormatException | ArithmeticException ignored) {
                    // No limit is written as "max", or as a number beyond any memory.
                }
            }
        }
    }

    /** {@code Files} is avoided, since its channels need direct memory, which may be used up. */
    private static List<String> linesOf(File file) {
        List<String> lines = new ArrayList<>();
        try (BufferedReader reader = new BufferedReader(new FileReader(file, StandardCharsets.UTF_8))) {
            for (String line = reader.readLine(); line != null; line = reader.readLine()) {
                lines.add(line);
            }
        } catch (IOException | SecurityException ignored) {
            // A cgroup lacks the files of a controller that is not enabled, and a sandbox may hide any.
        }
        return lines;
    }
}
