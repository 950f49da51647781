package io.nettysmc.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.testsupport.FullOnly;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Where the transport cannot work, each way in says why at once. */
@FullOnly
class UnavailableTest {
    private static final String NETTY_4_1 = "4.1.138.Final";
    private static final String OTHER_4_2 = "4.2.18.Final";
    private static final Project OLD = Project.onNetty(NETTY_4_1, false);
    private static final Project OLD_WITH_EPOLL = Project.onNetty(NETTY_4_1, true);
    private static final Project OTHER = Project.onNetty(OTHER_4_2, false);
    private static final Project USUAL = Project.onNetty(Project.DEFAULT_NETTY, false);

    @BeforeAll
    static void resolve() throws Exception {
        Maven.build("validate", List.of(OLD, OLD_WITH_EPOLL, OTHER, USUAL));
    }

    @ParameterizedTest(name = "with epoll: {0}")
    @ValueSource(booleans = {false, true})
    void netty41(boolean epoll) throws Exception {
        assertUnavailable((epoll ? OLD_WITH_EPOLL : OLD).jars(), NETTY_4_1, "4.2", "netty-bom");
    }

    @ParameterizedTest
    @ValueSource(strings = {"netty-common", "netty-buffer", "netty-transport-4"})
    void mixedJars(String odd) throws Exception {
        assertUnavailable(USUAL.jars().replacing(odd, OTHER.jars()), OTHER_4_2, Project.DEFAULT_NETTY, "netty-bom");
    }

    @Test
    void noNativeLibrary(@TempDir Path folder) throws Exception {
        Path engine = Files.copy(USUAL.jars().only("smc-engine").entries().get(0), folder.resolve("smc-engine.jar"));
        try (FileSystem jar = FileSystems.newFileSystem(engine);
                Stream<Path> libraries = Files.list(jar.getPath("META-INF", "native"))) {
            for (Path library : libraries.toList()) {
                Files.delete(library);
            }
        }
        assertUnavailable(USUAL.jars().replacing("smc-engine", ClassPath.of(engine)), "libsmc_linux");
    }

    private static void assertUnavailable(ClassPath jars, String... causeAndCure) throws Exception {
        Output output =
                Child.java(jars.plus(ClassPath.PROGRAMS), "app.Availability").succeeds();
        assertThat(output.text("available")).isEqualTo("false");
        String cause = output.text("cause");
        assertThat(cause).contains(causeAndCure);
        for (String constructor : List.of("firstSocket", "firstListener", "secondSocket", "secondListener")) {
            assertThat(output.text(constructor))
                    .as(constructor)
                    .startsWith(UnsatisfiedLinkError.class.getName())
                    .contains(cause);
        }
        // The doctor may wrap its lines.
        assertThat(Child.java(jars, "io.nettysmc.doctor.Doctor").exitsWith(1).out())
                .containsIgnoringWhitespaces(cause);
    }
}
