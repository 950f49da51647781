package io.nettysmc.engine.monitor;

import static java.util.Objects.requireNonNullElse;

import io.nettysmc.engine.linux.UserIds;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;

/**
 * Where a {@link StatusServer} listens: an abstract name or a {@link PrivateName}. Servers are found in the kernel's
 * list of sockets, so no other JVM is signalled, attached to or otherwise touched. Anybody can take such a name.
 */
record StatusName(String text, long inode) {
    private static final String ABSTRACT = "netty-smc-status/";

    /** The flags of a listener, its type and state, its inode, and its name. */
    private static final Pattern LINE = Pattern.compile(" 00010000 \\w+ \\w+ +(\\d{1,18}) (?:@(" + ABSTRACT
            + "\\d{1,10}/\\p{XDigit}{1,16})|(" + PrivateName.PATTERN + "))\n");

    /** A random number ends it, so that it cannot be squatted. */
    static String newAbstract() {
        return ABSTRACT + ownUser() + '/' + randomPart();
    }

    static String ownUser() {
        return Integer.toUnsignedString(UserIds.own());
    }

    static String randomPart() {
        return Long.toHexString(ThreadLocalRandom.current().nextLong());
    }

    /** Those in the network namespace of a process. */
    static List<StatusName> listedFor(String pid) {
        return LINE.matcher(Processes.read(pid, "net/unix"))
                .results()
                .map(line ->
                        new StatusName(requireNonNullElse(line.group(2), line.group(3)), Long.parseLong(line.group(1))))
                .toList();
    }

    boolean isPrivate() {
        return text.startsWith("/");
    }

    boolean namesOwnUser() {
        return text.contains("netty-smc-status" + (isPrivate() ? '-' + ownUser() + '-' : '/' + ownUser() + '/'));
    }
}
