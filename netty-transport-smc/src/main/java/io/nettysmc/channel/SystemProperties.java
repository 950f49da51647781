package io.nettysmc.channel;

import org.jspecify.annotations.Nullable;

/** The system properties {@code io.nettysmc.*}. */
final class SystemProperties {
    /** In pieces, since a build that relocates Netty would rewrite the whole, as it does a package's name. */
    private static final String PREFIX = String.join(".", "io", "nettysmc", "");

    private SystemProperties() {}

    static String fullName(String name) {
        return PREFIX + name;
    }

    static @Nullable String get(String name) {
        return System.getProperty(fullName(name));
    }
}
