package io.nettysmc.compatibility;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A class path to take apart and recombine. Entries are chosen by a regular expression for the start of their name. */
record ClassPath(List<Path> entries) {
    /** Netty's own jars. */
    static final String NETTY = "netty-(?!transport-smc)";

    /** The classes of the package {@code app}. */
    static final ClassPath PROGRAMS = of(Path.of("target", "test-classes"));

    /** The class path of the tests themselves, which has this build of the transport. */
    static final ClassPath OWN = parse(System.getProperty("java.class.path"));

    static ClassPath of(Path entry) {
        return new ClassPath(List.of(entry.toAbsolutePath()));
    }

    static ClassPath parse(String text) {
        return new ClassPath(
                Stream.of(text.strip().split(File.pathSeparator)).map(Path::of).toList());
    }

    /** Fails if nothing matches, so that a renamed jar cannot empty a test. */
    ClassPath only(String name) {
        List<Path> chosen = entries.stream()
                .filter(entry -> entry.getFileName().toString().matches("(" + name + ").*"))
                .toList();
        assertThat(chosen).as("%s in %s", name, this).isNotEmpty();
        return new ClassPath(chosen);
    }

    ClassPath without(String name) {
        List<Path> unwanted = only(name).entries;
        return new ClassPath(
                entries.stream().filter(entry -> !unwanted.contains(entry)).toList());
    }

    ClassPath plus(ClassPath other) {
        return new ClassPath(
                Stream.concat(entries.stream(), other.entries.stream()).toList());
    }

    /** Takes the entries of this name from {@code other}, in place of its own. */
    ClassPath replacing(String name, ClassPath other) {
        return without(name).plus(other.only(name));
    }

    List<String> names() {
        return entries.stream().map(entry -> entry.getFileName().toString()).toList();
    }

    @Override
    public String toString() {
        return entries.stream().map(Path::toString).collect(joining(File.pathSeparator));
    }
}
