package io.nettysmc.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.nettysmc.testsupport.Checkout;
import io.nettysmc.testsupport.FullOnly;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The agent goes with class-data archives, the AOT cache and jlink as the manual says. */
@FullOnly
class AgentRuntimesTest {
    private static final String EACH_JDK = "io.nettysmc.compatibility.Jdk#installed";
    private static final String WITH_INSTRUMENT = "--add-modules=java.instrument";
    private static final String UNLINKED = "-XX:-AOTClassLinking";

    /** A JVM archives classes only from jars. */
    private static ClassPath jars;

    @TempDir
    Path folder;

    @BeforeAll
    static void packPrograms(@TempDir Path shared) throws Exception {
        Path jar = shared.resolve("app.jar");
        tool("jar", "--create", "--file=" + jar, "-C", ClassPath.PROGRAMS.toString(), "app");
        jars = ClassPath.of(jar).plus(ClassPath.OWN.only(ClassPath.NETTY));
    }

    /** It lies on the JDK's own archive, of which Java 25 logs that it was made without {@code java.instrument}. */
    @ParameterizedTest
    @MethodSource(EACH_JDK)
    void aDynamicArchive(Jdk jdk) throws Exception {
        Path archive = folder.resolve("app.jsa");
        run(jdk, "-XX:ArchiveClassesAtExit=" + archive);
        assertThat(runFrom(jdk, "-XX:SharedArchiveFile=" + archive).out()).endsWith("nio=moved\nepoll=moved\n");
    }

    @ParameterizedTest
    @MethodSource(EACH_JDK)
    void aStaticArchive(Jdk jdk) throws Exception {
        Path list = folder.resolve("classes");
        String archive = "-XX:SharedArchiveFile=" + folder.resolve("app.jsa");
        run(jdk, WITH_INSTRUMENT, "-XX:DumpLoadedClassList=" + list);
        run(jdk, WITH_INSTRUMENT, "-Xshare:dump", "-XX:SharedClassListFile=" + list, archive);
        assertBothMove(runFrom(jdk, archive));
    }

    @ParameterizedTest
    @MethodSource(EACH_JDK)
    void anAotCacheThatLoadsNoClassAhead(Jdk jdk) throws Exception {
        assertBothMove(runFrom(jdk, aotCache(jdk, UNLINKED)));
    }

    @ParameterizedTest
    @MethodSource(EACH_JDK)
    void anAotCacheThatLoadsEpollAheadIsNamedWithItsCure(Jdk jdk) throws Exception {
        Output output = runFrom(jdk, aotCache(jdk, "-XX:+AOTClassLinking"));
        assertThat(output.out().lines()).containsExactly("nio=moved", "epoll=stayed");
        assertThat(output.err()).contains("AOT cache", UNLINKED);
    }

    /** Netty itself needs the last two modules. */
    @Test
    void aLinkedRuntime() throws Exception {
        Path home = folder.resolve("runtime");
        tool("jlink", "--add-modules=java.instrument,java.logging,jdk.unsupported", "--output=" + home);
        assertBothMove(run(new Jdk(Jdk.OWN.feature(), home), Checkout.AGENT_FLAG));
    }

    /** Trains a cache, and returns the flag that uses it. */
    private String aotCache(Jdk jdk, String linking) throws Exception {
        assumeTrue(jdk.feature() >= 25, "The AOT cache needs Java 25");
        Path cache = folder.resolve("app.aot");
        run(jdk, WITH_INSTRUMENT, linking, "-XX:AOTCacheOutput=" + cache);
        return "-XX:AOTCache=" + cache;
    }

    /** Runs under the agent, and checks that the JVM took Netty from the archive. */
    private Output runFrom(Jdk jdk, String archive) throws Exception {
        Path log = folder.resolve("loaded");
        Output output = run(jdk, archive, Checkout.AGENT_FLAG, "-Xlog:class+load:file=" + log);
        assertThat(Files.readString(log)).contains("io.netty.bootstrap.Bootstrap source: shared objects file");
        return output;
    }

    private static void assertBothMove(Output output) {
        assertThat(output.out().lines()).as(output.err()).containsExactly("nio=moved", "epoll=moved");
    }

    private static Output run(Jdk jdk, String... flags) throws Exception {
        List<String> arguments = new ArrayList<>(List.of(flags));
        arguments.addAll(List.of("-Dio.nettysmc.upgrade=required", "-cp", jars.toString(), "app.EachTransport"));
        return jdk.run(arguments.toArray(String[]::new)).succeeds();
    }

    private static void tool(String name, String... arguments) throws Exception {
        List<String> command = new ArrayList<>(List.of(Child.tool(name)));
        command.addAll(List.of(arguments));
        new Child(Duration.ofMinutes(2), command).succeeds();
    }
}
