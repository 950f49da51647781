package io.nettysmc.channel;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.util.ReferenceCounted;
import java.lang.module.ModuleDescriptor;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Checks the Netty that the application has. It names no class that Netty 4.1 lacks. */
final class NettyRelease {
    private static final Pattern RELEASE = Pattern.compile("\\d+\\.\\d+\\.\\d+(\\.\\w+)?");
    private static final String CURE =
            " Import one io.netty:netty-bom of 4.2, so that all Netty's jars are of its release.";

    private NettyRelease() {}

    /** Throws {@link UnsupportedOperationException}, with the cause and the cure, if the channels cannot work. */
    static void check() {
        String transport = releaseOf(Channel.class);
        if (!isPresent("IoHandler")) {
            throw new UnsupportedOperationException("The SMC channels need Netty 4.2, and netty-transport is "
                    + (transport == null ? "older" : transport) + '.' + CURE);
        }
        checkSame("netty-common", releaseOf(ReferenceCounted.class), transport);
        checkSame("netty-buffer", releaseOf(ByteBuf.class), transport);
        if (!isPresent("unix.UnixChannelOption")) {
            throw new UnsupportedOperationException(
                    "The SMC channels need io.netty:netty-transport-native-unix-common. Add it as a dependency.");
        }
    }

    /** Whether Netty has the class with this name, given from its {@code channel} package on. */
    static boolean isPresent(String name) {
        try {
            Class.forName(Channel.class.getPackageName() + '.' + name, false, NettyRelease.class.getClassLoader());
            return true;
        } catch (ClassNotFoundException | LinkageError e) {
            return false;
        }
    }

    private static void checkSame(String jar, @Nullable String release, @Nullable String transport) {
        if (release != null && transport != null && !release.equals(transport)) {
            throw new UnsupportedOperationException("Netty's jars are mixed: " + jar + " is " + release
                    + ", and netty-transport is " + transport + '.' + CURE);
        }
    }

    /**
     * The release that the class's own jar states. Netty's {@code Version} would be misled by a shaded copy's files.
     */
    private static @Nullable String releaseOf(Class<?> type) {
        ModuleDescriptor module = type.getModule().getDescriptor();
        String version = module != null
                ? module.rawVersion().orElse(null)
                : type.getPackage().getImplementationVersion();
        Matcher release = RELEASE.matcher(version == null ? "" : version);
        return release.lookingAt() ? release.group() : null;
    }
}
