package io.nettysmc.compatibility;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.testsupport.Checkout;
import io.nettysmc.testsupport.FullOnly;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The agent's start changes nothing for the program, and what it says about it is true. */
class AgentStartTest {
    private static final String EACH_JDK = "io.nettysmc.compatibility.Jdk#installed";
    private static final String ON_TCP = "smc-agent: everything stays on TCP: ";
    private static final Pattern INITIALISED = Pattern.compile("Initializing '([^']+)'(?!\\s*\\(no method\\))");

    /** The parts of the JDK that read a property, or choose a provider, once. */
    private static final String CONFIGURABLE = String.join(
            "|",
            "java/security/(Security|SecureRandom|MessageDigest|Provider)",
            "sun/security/(jca/|provider/|util/(FilePermCompat|SecurityProperties))",
            "javax/(?!management/MBeanServerFactory$)", // That class only makes its empty list of servers.
            "java/util/logging/",
            "jdk/internal/logger/",
            "java/lang/management/",
            "com/sun/jmx/",
            "jdk/jfr/internal/",
            "java/net/(URLConnection|Inet|NetworkInterface)",
            "sun/net/(www/protocol/|InetAddressCachePolicy)",
            "java/nio/file/(FileSystems\\$|TempFileHelper)",
            "java/io/File\\$TempDirectory",
            "java/nio/channels/spi/SelectorProvider",
            "sun/nio/ch/(Net|Util)$",
            "java/util/concurrent/(ForkJoinPool|CompletableFuture)",
            "java/util/(TimeZone|Currency|Arrays\\$LegacyMergeSort)",
            "java/time/zone/",
            "sun/util/(calendar|locale/provider)/",
            "java/lang/reflect/Proxy");

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"remove", "rename", "overwrite"})
    void outlivesItsJar(String how) throws Exception {
        Path jar = Files.copy(Checkout.AGENT_JAR, folder.resolve("an agent.jar"));
        Output output = Jdk.OWN
                .run("-javaagent:" + jar + "=report=true", "app.ReplacedJar", how, jar.toString())
                .succeeds();
        assertThat(output.text("moved")).isEqualTo("true");
        assertThat(Agent.reported(output, "upgrades")).isPositive();
    }

    @Test
    void aJarThatIsHalfWrittenLeavesTheProgramOnTcp() throws Exception {
        byte[] bytes = Files.readAllBytes(Checkout.AGENT_JAR);
        int entry = new String(bytes, ISO_8859_1).indexOf("smc-agent/io/nettysmc/engine/stream/Connection.class");
        bytes[entry + 500] ^= 1;
        String flag = "-javaagent:" + Files.write(folder.resolve("agent.jar"), bytes);
        assertStaysOnTcp(Jdk.OWN.run(flag, flag, "app.SelfEcho"), "agent.jar is damaged");
    }

    @Test
    void aLaterFlagOverridesOnlyWhatItSets() throws Exception {
        Output output = Jdk.OWN
                .run(
                        Checkout.AGENT_FLAG + "=upgrade=off,report=true",
                        Checkout.AGENT_FLAG + "=upgrade=auto",
                        Checkout.AGENT_FLAG,
                        "app.SelfEcho")
                .succeeds();
        assertThat(output.text("moved")).isEqualTo("true");
        assertThat(linesOfAgent(output))
                .satisfiesExactly(
                        line -> assertThat(line).startsWith("smc-agent: hooked"),
                        line -> assertThat(line).startsWith("smc-agent: upgrades=2"));
    }

    @ParameterizedTest
    @CsvSource({"'',upgrade=off,upgrade is off", "'',spinLimt=0,spinLimt", "spinLimt=0,upgrade=auto,spinLimt"})
    void eitherFlagCanLeaveTheProgramOnTcp(String first, String second, String cause) throws Exception {
        Path copy = Files.copy(Checkout.AGENT_JAR, folder.resolve("copy.jar"));
        assertStaysOnTcp(
                Jdk.OWN.run(Checkout.AGENT_FLAG + '=' + first, "-javaagent:" + copy + '=' + second, "app.SelfEcho"),
                cause);
    }

    @Test
    void aProgramWithoutNettyIsToldOfABadSetting() throws Exception {
        assertThat(linesOfAgent(Jdk.OWN
                        .run(Checkout.AGENT_FLAG + "=spinLimt=0", "-version")
                        .succeeds()))
                .singleElement()
                .asString()
                .startsWith(ON_TCP + "There is no setting spinLimt");
    }

    @ParameterizedTest
    @CsvSource({
        "io.nettysmc.upgrade=off,upgrade is off",
        "io.netty.native.workdir=/dev/null,Name another with -Dio.netty.native.workdir",
        "io.netty.native.workdir=\\u0000,InvalidPathException"
    })
    void saysOnceWhyItDoesNotWork(String property, String cause) throws Exception {
        assertStaysOnTcp(Jdk.OWN.run(Checkout.AGENT_FLAG, "app.PropertiesInMain", file("properties", property)), cause);
    }

    @Test
    void securityPropertiesCanBeNamedInMain() throws Exception {
        String properties = file("properties", "java.security.properties=" + file("security", "own.property=read"));
        Output output = Jdk.OWN
                .run(Checkout.AGENT_FLAG, "app.PropertiesInMain", properties)
                .succeeds();
        assertThat(output.text("security")).isEqualTo("read");
        assertThat(output.text("moved")).isEqualTo("true");
    }

    /** The settings are those whose values are objects of the JDK's. */
    @ParameterizedTest
    @MethodSource(EACH_JDK)
    void initialisesNothingConfigurableBeforeMain(Jdk jdk) throws Exception {
        String flag = Checkout.AGENT_FLAG + "=rdmaPrefixes=127.0.0.0/8,sharedDirectory=" + folder;
        Set<String> added = initialised(jdk, flag, "main");
        added.removeAll(initialised(jdk, idleAgent(), "main"));
        assertThat(added)
                .contains("io/nettysmc/agent/rewrite/JdkSites")
                .filteredOn(Pattern.compile("^(java/lang/Process|" + CONFIGURABLE + ')')
                        .asPredicate())
                .isEmpty();
    }

    @ParameterizedTest
    @MethodSource(EACH_JDK)
    void initialisesNothingConfigurableForAConnection(Jdk jdk) throws Exception {
        Set<String> added = initialised(jdk, Checkout.AGENT_FLAG, "exchange");
        added.removeAll(initialised(jdk, idleAgent(), "exchange"));
        assertThat(added)
                .contains("io/nettysmc/engine/linux/Syscalls")
                .filteredOn(Pattern.compile("^(" + CONFIGURABLE + ')').asPredicate())
                .isEmpty();
    }

    /** To unpack its library takes the default file system, which main has had a second to choose. */
    @FullOnly
    @ParameterizedTest
    @MethodSource(EACH_JDK)
    void initialisesNothingElseConfigurableToAnswerForAnIdleProgram(Jdk jdk) throws Exception {
        Set<String> added = initialised(jdk, Checkout.AGENT_FLAG + "=denyPeers=10.0.0.1", "idle");
        added.removeAll(initialised(jdk, idleAgent(), "idle"));
        assertThat(added)
                .contains("io/nettysmc/engine/monitor/StatusServer")
                .filteredOn(Pattern.compile("^(?!java/nio/file/FileSystems)(" + CONFIGURABLE + ')')
                        .asPredicate())
                .isEmpty();
    }

    /** The status command runs under the agent too, as where {@code JAVA_TOOL_OPTIONS} has the flag. */
    @Test
    void theMxBeanWaitsForTheProgramToStartJmx() throws Exception {
        Output output = Jdk.OWN
                .run(
                        Checkout.AGENT_FLAG,
                        "app.LateJmx",
                        Child.tool("java"),
                        Checkout.AGENT_FLAG,
                        "-jar",
                        Checkout.AGENT_JAR.toString())
                .succeeds();
        assertThat(output.out().lines())
                .contains("moved=true", "status=0", "servers=0", "chosen=true", "connections=2");
    }

    @ParameterizedTest
    @MethodSource(EACH_JDK)
    void givesTheClassPathNoPrivilege(Jdk jdk) throws Exception {
        Output output = jdk.run(Checkout.AGENT_FLAG, "app.Privileges").succeeds();
        assertThat(output.out().lines()).contains("moved=true", "native=false", "internals=false");
        assertThat(output.err()).doesNotContain("restricted", "nettysmc");
    }

    /** The policy was written for the program, and does not know the agent's jar. Java 24 has no security manager. */
    @Test
    @EnabledForJreRange(max = JRE.JAVA_23)
    void worksUnderASecurityManagerOrSaysWhyNot() throws Exception {
        String grants = Jdk.NETTY_PROGRAMS.entries().stream()
                .map(entry -> "grant codeBase \"" + entry.toFile().toURI()
                        + "\" { permission java.security.AllPermission; };")
                .collect(joining("\n"));
        String policy = "-Djava.security.policy=" + file("policy", grants);
        Output late = Jdk.OWN
                .run(policy, "-Djava.security.manager=allow", Checkout.AGENT_FLAG, "app.Sandboxed")
                .succeeds();
        assertThat(late.text("moved")).as(late.err()).isEqualTo("true");
        assertStaysOnTcp(
                Jdk.OWN.run(policy, "-Djava.security.manager", Checkout.AGENT_FLAG, "app.SelfEcho"), "access denied");
    }

    @Test
    void needsNoModuleButThatOfAgents() throws Exception {
        Output output = Jdk.OWN
                .run("--limit-modules=java.instrument,java.logging", Checkout.AGENT_FLAG, "app.SelfEcho")
                .succeeds();
        assertThat(output.text("moved")).isEqualTo("true");
        assertThat(linesOfAgent(output)).singleElement().asString().startsWith("smc-agent: hooked");
    }

    private static void assertStaysOnTcp(Child program, String cause) throws Exception {
        Output output = program.succeeds();
        assertThat(output.text("moved")).isEqualTo("false");
        assertThat(linesOfAgent(output))
                .singleElement()
                .asString()
                .startsWith(ON_TCP)
                .contains(cause);
    }

    private static List<String> linesOfAgent(Output output) {
        return output.err()
                .lines()
                .filter(line -> line.startsWith("smc-agent:"))
                .toList();
    }

    private String file(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text).toString();
    }

    /** An agent that does nothing, for which the JVM initialises what it does for any. */
    private String idleAgent() throws IOException {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
        manifest.getMainAttributes().putValue("Premain-Class", "app.Halting");
        Path jar = folder.resolve("idle.jar");
        new JarOutputStream(Files.newOutputStream(jar), manifest).close();
        return "-javaagent:" + jar;
    }

    /** The classes whose static initialisers run under this agent, up to {@code main} or to a connection's end. */
    private Set<String> initialised(Jdk jdk, String agent, String until) throws Exception {
        Path log = Files.createTempFile(folder, "initialised", null);
        Output output = jdk.run("-Xlog:class+init=info:file=" + log + "::filecount=0", agent, "app.Halting", until)
                .succeeds();
        if (until.equals("exchange")) {
            assertThat(output.text("moved")).isEqualTo(Boolean.toString(agent.equals(Checkout.AGENT_FLAG)));
        }
        return INITIALISED
                .matcher(Files.readString(log))
                .results()
                .map(match -> match.group(1))
                .collect(toCollection(TreeSet::new));
    }
}
