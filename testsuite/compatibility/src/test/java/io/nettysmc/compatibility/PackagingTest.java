package io.nettysmc.compatibility;

import static io.nettysmc.compatibility.ClassPath.NETTY;
import static io.nettysmc.compatibility.ClassPath.PROGRAMS;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.testsupport.FullOnly;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@code app.Echo} in each of the ways in which applications are packaged and loaded. */
@FullOnly
class PackagingTest {
    private static final String ECHOED = "Echoed by SHARED_MEMORY\n";
    private static final String NATIVE_ACCESS = "--enable-native-access=ALL-UNNAMED";

    /** From Java 24 on, the JVM warns of Netty's own use of Unsafe, which is not the transport's noise. */
    private static final String QUIET_UNSAFE = "-Dsun.misc.unsafe.memory.access=allow";

    private static final Project ALONE = new Project("alone").withSources("Echo");
    private static final Project WITH_EPOLL = Project.onNetty(Project.DEFAULT_NETTY, true);
    private static final Project SHADED = new Project("shaded")
            .with("version", Project.DEFAULT_NETTY)
            .with("classifier", Project.NATIVE)
            .withSources("Echo");

    @BeforeAll
    static void build() throws Exception {
        Maven.build("package", List.of(ALONE, WITH_EPOLL, SHADED));
    }

    @Test
    void theOneDependencyIsEnoughAndIsSilent() throws Exception {
        assertThat(Child.java(ALONE.classes().plus(ALONE.jars()), QUIET_UNSAFE, "app.Echo")
                        .succeeds())
                .isEqualTo(new Output(ECHOED, ""));
    }

    @Test
    void aFatJarMayRelocateNetty() throws Exception {
        try (ZipFile jar = new ZipFile(fatJar())) {
            assertThat(jar.stream().map(ZipEntry::getName))
                    .contains("shaded/io/nettysmc/channel/Smc.class")
                    .anyMatch(name -> name.startsWith("META-INF/native/libshaded_netty_"))
                    .noneMatch(name -> name.startsWith("io/netty"));
        }
        assertEchoed(Child.java(NATIVE_ACCESS, "-jar", fatJar()), 1);
    }

    @Test
    void systemPropertiesKeepTheirNamesInAFatJar() throws Exception {
        assertThat(Child.java(NATIVE_ACCESS, "-Dio.nettysmc.upgrade=off", "-jar", fatJar())
                        .succeeds()
                        .out())
                .isEqualTo("Stayed on TCP: DISABLED\n");
    }

    @Test
    void twoDeploymentsShareNettyInAParentLoader() throws Exception {
        ClassPath jars = WITH_EPOLL.jars();
        assertEchoed(deployTwice(jars.only(NETTY).toString(), jars.without(NETTY)), 2);
    }

    @Test
    void twoDeploymentsShareNothing() throws Exception {
        assertEchoed(deployTwice("", WITH_EPOLL.jars()), 2);
    }

    @Test
    void aModuleNeedsOnlyToRequireTheChannel(@TempDir Path folder) throws Exception {
        Path descriptor =
                Files.writeString(folder.resolve("module-info.java"), "module app { requires io.nettysmc.channel; }");
        Path classes = folder.resolve("classes");
        int status = ToolProvider.findFirst("javac")
                .orElseThrow()
                .run(
                        System.out,
                        System.err,
                        "--module-path",
                        ALONE.jars().toString(),
                        "-d",
                        classes.toString(),
                        descriptor.toString(),
                        "src/test/java/app/Echo.java");
        assertThat(status).as("the status of javac").isZero();
        String modulePath = ClassPath.of(classes).plus(ALONE.jars()).toString();
        assertEchoed(
                Child.java(
                        "--enable-native-access=io.nettysmc.engine",
                        "--module-path",
                        modulePath,
                        "--module",
                        "app/app.Echo"),
                1);
    }

    @Test
    void blockHoundFindsNothingInTheTransport() throws Exception {
        for (Project project : List.of(ALONE, WITH_EPOLL)) {
            Output output = underBlockHound(project, false);
            assertThat(output.out()).as("%s", output).isEqualTo(ECHOED + "blockingCalls=0\n");
        }
    }

    @Test
    void blockHoundStillCatchesAHandlerThatBlocks() throws Exception {
        Output output = underBlockHound(ALONE, true);
        assertThat(output.number("blockingCalls")).as("%s", output).isOne();
        assertThat(output.err()).contains("BlockingOperationError", "app.Echo$Client.channelRead0");
    }

    private static String fatJar() {
        return SHADED.built("app.jar").toString();
    }

    private static Child deployTwice(String shared, ClassPath own) throws Exception {
        return Child.java(
                PROGRAMS, "app.Deployments", shared, own.plus(ALONE.classes()).toString());
    }

    private static Output underBlockHound(Project project, boolean handlerBlocks) throws Exception {
        ClassPath classPath = project.jars().plus(PROGRAMS).plus(ClassPath.OWN.only("blockhound"));
        return Child.java(
                        classPath,
                        "-XX:+AllowRedefinitionToAddDeleteMethods",
                        "-XX:+EnableDynamicAgentLoading",
                        "-Djdk.attach.allowAttachSelf=true",
                        "app.WatchedEcho",
                        String.valueOf(handlerBlocks))
                .succeeds();
    }

    private static void assertEchoed(Child child, int times) throws Exception {
        Output output = child.succeeds();
        assertThat(output.out()).as("%s", output).isEqualTo(ECHOED.repeat(times));
    }
}
