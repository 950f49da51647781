package io.nettysmc.engine.monitor;

import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** What {@code /proc} tells. A process that has ended, or is hidden from this user, seems to have nothing. */
final class Processes {
    static final String SELF = "self";

    private static final String SOCKET = "socket:[";

    private Processes() {}

    static List<String> all() {
        return numbersIn("/proc");
    }

    private static List<String> numbersIn(String folder) {
        return Stream.of(requireNonNullElse(new File(folder).list(), new String[0]))
                .filter(name -> Character.isDigit(name.charAt(0)))
                .toList();
    }

    /** {@code Files} is avoided, since its channels need direct memory, which may be used up. */
    static String read(String pid, String file) {
        try (InputStream input = new FileInputStream("/proc/" + pid + '/' + file)) {
            return new String(input.readAllBytes(), StandardCharsets.ISO_8859_1);
        } catch (IOException e) {
            return "";
        }
    }

    private static String readLink(String pid, String file) {
        try {
            return Files.readSymbolicLink(Path.of("/proc", pid, file)).toString();
        } catch (IOException e) {
            return "";
        }
    }

    /** The same text for all processes of one network namespace. */
    static String networkOf(String pid) {
        return readLink(pid, "ns/net");
    }

    static boolean hasThread(String pid, String name) {
        return numbersIn("/proc/" + pid + "/task").stream()
                .anyMatch(
                        thread -> read(pid, "task/" + thread + "/comm").strip().equals(name));
    }

    static boolean hasIoUring() {
        return numbersIn("/proc/self/fd").stream()
                .anyMatch(fd -> readLink(SELF, "fd/" + fd).endsWith("[io_uring]"));
    }

    /** The descriptor of each of a process's sockets, by inode. */
    static Map<Long, Integer> socketsOf(String pid) {
        Map<Long, Integer> sockets = new HashMap<>();
        for (String fd : numbersIn("/proc/" + pid + "/fd")) {
            String target = readLink(pid, "fd/" + fd);
            if (target.startsWith(SOCKET)) {
                sockets.put(Long.valueOf(target.substring(SOCKET.length(), target.length() - 1)), Integer.valueOf(fd));
            }
        }
        return sockets;
    }

    static boolean isOwnSocket(int fd, long inode) {
        return readLink(SELF, "fd/" + fd).equals(SOCKET + inode + ']');
    }

    /** The process of this network namespace that holds each of these sockets, where it can be seen. */
    static Map<Long, String> holdersOf(Set<Long> inodes, String network) {
        Map<Long, String> holders = new HashMap<>();
        for (String pid : all()) {
            if (holders.size() < inodes.size() && networkOf(pid).equals(network)) {
                socketsOf(pid).keySet().stream()
                        .filter(inodes::contains)
                        .forEach(inode -> holders.putIfAbsent(inode, pid));
            }
        }
        return holders;
    }

    /** The processor time of all this process's threads, in the program and in the kernel. */
    static double ownCpuSeconds() {
        String stat = read(SELF, "stat");
        // The name may hold anything. After it, these are the 12th and 13th, in hundredths of a second.
        String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
        return (Long.parseLong(fields[11]) + Long.parseLong(fields[12])) / 100.0;
    }
}
