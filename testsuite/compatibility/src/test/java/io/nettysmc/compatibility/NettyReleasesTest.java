package io.nettysmc.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.testsupport.FullOnly;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs {@code app.Contract} on releases of Netty 4.2, and on whatever state their epoll is in. */
@FullOnly
class NettyReleasesTest {
    private static final int NEWEST_PATCH = 22;
    private static final String OLDEST = "4.2.0.Final";
    private static final String NEWEST = "4.2." + NEWEST_PATCH + ".Final";

    static List<String> releases() {
        return IntStream.rangeClosed(0, NEWEST_PATCH)
                .mapToObj(patch -> "4.2." + patch + ".Final")
                .toList();
    }

    @BeforeAll
    static void resolve() throws Exception {
        Maven.build(
                "validate",
                releases().stream()
                        .flatMap(release -> Stream.of(Project.onNetty(release, true), Project.onNetty(release, false)))
                        .toList());
    }

    @ParameterizedTest
    @MethodSource("releases")
    void withEpoll(String release) throws Exception {
        assertKeepsTheContract(jars(release, true), true);
    }

    @ParameterizedTest
    @MethodSource("releases")
    void withoutEpoll(String release) throws Exception {
        assertKeepsTheContract(jars(release, false), false);
    }

    @ParameterizedTest(name = "Netty {0} with {1} of {2}")
    @CsvSource({
        OLDEST + ", netty-transport-native-epoll, " + NEWEST,
        NEWEST + ", netty-transport-native-epoll, " + OLDEST,
        OLDEST + ", netty-transport-classes-epoll, " + NEWEST,
        NEWEST + ", netty-transport-classes-epoll, " + OLDEST
    })
    void withEpollOfTwoReleases(String release, String artifact, String other) throws Exception {
        assertKeepsTheContract(jars(release, true).replacing(artifact, jars(other, true)), false);
    }

    private static ClassPath jars(String release, boolean epoll) throws Exception {
        ClassPath jars = Project.onNetty(release, epoll).jars();
        assertThat(jars.names()).contains("netty-transport-" + release + ".jar");
        return jars;
    }

    private static void assertKeepsTheContract(ClassPath jars, boolean epollWorks) throws Exception {
        Child.java(
                        jars.plus(ClassPath.PROGRAMS).plus(ClassPath.OWN.only("junit-|opentest4j|apiguardian")),
                        "-Depoll=" + epollWorks,
                        "org.junit.platform.console.ConsoleLauncher",
                        "execute",
                        "--select-class=app.Contract",
                        "--fail-if-no-tests",
                        "--disable-banner",
                        "--disable-ansi-colors")
                .succeeds();
    }
}
