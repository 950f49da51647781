package io.nettysmc.engine.linux;

import io.netty.util.internal.NativeLibraryLoader;
import io.netty.util.internal.PlatformDependent;

/** Loads the engine's JNI libraries from the jar, under the rules and system properties of Netty's own loader. */
public final class NativeLibraries {
    private NativeLibraries() {}

    /** Loads {@code name} for this architecture, or throws {@link UnsatisfiedLinkError}. */
    public static void load(String name) {
        NativeLibraryLoader.load(
                name + '_' + PlatformDependent.normalizedArch(),
                PlatformDependent.getClassLoader(NativeLibraries.class));
    }
}
