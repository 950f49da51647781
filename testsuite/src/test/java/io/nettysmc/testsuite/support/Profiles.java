package io.nettysmc.testsuite.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;

/** The adapter profiles of {@code testsuite/lab/adapter-profile.c}, which {@code testsuite/lab/junit} builds. */
public final class Profiles {
    private static final Path LIBRARY = Path.of("target", "adapter-profile.so").toAbsolutePath();

    private Profiles() {}

    /** A command that runs its arguments under the profile, and notes their calls in {@code log}. */
    public static List<String> launcher(String name, Path log) {
        assertThat(LIBRARY).exists();
        return List.of("env", "LD_PRELOAD=" + LIBRARY, "SMC_ADAPTER=" + name, "SMC_ADAPTER_LOG=" + log);
    }
}
