package io.nettysmc.compatibility;

import io.nettysmc.testsupport.Needs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** An installed JDK, which runs the programs that use Netty and no artifact of ours. */
record Jdk(int feature, Path home) {
    static final Jdk OWN = new Jdk(Runtime.version().feature(), Path.of(System.getProperty("java.home")));
    static final ClassPath NETTY_PROGRAMS = ClassPath.PROGRAMS.plus(ClassPath.OWN.only(ClassPath.NETTY));

    /** For {@code @MethodSource}. */
    static final String EACH = "io.nettysmc.compatibility.Jdk#installed";

    private static final Pattern SUPPORTED = Pattern.compile("JAVA_VERSION=\"(17|2[1-5])\\b");

    /** The tests' own, and one of each other supported release that lies beside it or in the folder $SMC_JDKS. */
    static List<Jdk> installed() throws IOException {
        Map<Integer, Jdk> byFeature = new TreeMap<>(Map.of(OWN.feature, OWN));
        Path beside = OWN.home.getParent();
        try (Stream<Path> homes = Stream.concat(
                Files.list(beside), Files.list(Path.of(System.getenv().getOrDefault("SMC_JDKS", beside.toString()))))) {
            for (Path home : homes.toList()) {
                Path release = home.resolve("release");
                Matcher version = SUPPORTED.matcher(Files.isRegularFile(release) ? Files.readString(release) : "");
                if (version.find()) {
                    byFeature.computeIfAbsent(Integer.valueOf(version.group(1)), feature -> new Jdk(feature, home));
                }
            }
        }
        return List.copyOf(byFeature.values());
    }

    static List<Jdk> withVirtualThreads() throws IOException {
        List<Jdk> jdks = installed().stream().filter(Jdk::hasVirtualThreads).toList();
        Needs.that(!jdks.isEmpty(), "There is no JDK with virtual threads beside this one, or in $SMC_JDKS");
        return jdks;
    }

    boolean hasVirtualThreads() {
        return feature >= 21;
    }

    /** The arguments are any flags, the main class, and its own arguments. */
    Child run(String... arguments) throws IOException {
        return run(List.of(), arguments);
    }

    /** The same, through a command that ends by executing its arguments. */
    Child run(List<String> launcher, String... arguments) throws IOException {
        return run(Duration.ofSeconds(90), launcher, arguments);
    }

    Child run(Duration deadline, List<String> launcher, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(launcher);
        command.addAll(List.of(home.resolve("bin/java").toString(), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
        command.addAll(List.of("-XX:-UsePerfData", "-Xmx256m", "-cp", NETTY_PROGRAMS.toString()));
        command.addAll(List.of(arguments));
        return new Child(deadline, command);
    }

    @Override
    public String toString() {
        return "Java " + feature;
    }
}
