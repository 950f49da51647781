package io.nettysmc.engine.monitor;

import static java.util.Objects.requireNonNullElseGet;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

/** This build's version and commit. They are in a file of their own, since a fat jar keeps no library's manifest. */
final class Version {
    private static final String UNKNOWN = "of unknown version";

    private Version() {}

    /** It asks the class loader, since the agent's module has no files of its own. */
    static String text() {
        ClassLoader loader = requireNonNullElseGet(Version.class.getClassLoader(), ClassLoader::getSystemClassLoader);
        try (InputStream file = loader.getResourceAsStream("META-INF/netty-smc-version")) {
            return file == null ? UNKNOWN : new String(file.readAllBytes(), StandardCharsets.UTF_8).strip();
        } catch (IOException e) {
            return UNKNOWN;
        }
    }
}
