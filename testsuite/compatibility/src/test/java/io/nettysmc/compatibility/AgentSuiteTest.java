package io.nettysmc.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.testsupport.FullOnly;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Netty's socket testsuite under the agent. */
@FullOnly
class AgentSuiteTest {
    /** Netty 4.1 makes its self-signed certificates with the JDK's internals. */
    private static final String CERTIFICATES = "--add-exports=java.base/sun.security.x509=ALL-UNNAMED";

    /** The classes that pass only if every connection is on the fabric before its first byte. */
    private static final List<String> ON_THE_FABRIC = List.of(
            "SocketEchoTest",
            "SocketFixedLengthEchoTest",
            "SocketStringEchoTest",
            "SocketObjectEchoTest",
            "SocketFileRegionTest",
            "SocketGatheringWriteTest",
            "CompositeBufferGatheringWriteTest",
            "SocketAutoReadTest",
            "SocketReadPendingTest",
            "SocketCancelWriteTest",
            "SocketBufReleaseTest",
            "SocketConditionalWritabilityTest",
            "SocketExceptionHandlingTest",
            "SocketSpdyEchoTest",
            "AbstractSocketReuseFdTest",
            "SocketSslGreetingTest",
            "SocketSslSessionReuseTest",
            "SocketStartTlsTest");

    /** More such classes, which take minutes. The renegotiation test is left out: BoringSSL can run none of it. */
    private static final List<String> LONG = List.of("SocketSslEchoTest", "TrafficShapingHandlerTest");

    /** The classes with a plain peer, no traffic, or a handler that blocks its loop until the peer has its bytes. */
    private static final List<String> ON_EITHER_PATH = List.of(
            "SocketHalfClosedTest",
            "SocketDataReadInitialStateTest",
            "SocketRstTest",
            "SocketCloseForciblyTest",
            "SocketConnectTest",
            "SocketMultipleConnectTest",
            "SocketShutdownOutputBySelfTest",
            "SocketChannelNotYetConnectedTest",
            "WriteBeforeRegisteredTest",
            "SocketAddressesTest",
            "SocketConnectionAttemptTest",
            "SocketShutdownOutputByPeerTest");

    /** Netty, its suite's release of the JUnit Platform, and the transport. */
    static Stream<Arguments> rows() {
        return Stream.of(
                Arguments.of("4.1.137.Final", "1.12.1", "nio"),
                Arguments.of("4.1.137.Final", "1.12.1", "epoll"),
                Arguments.of("4.2.21.Final", "1.14.3", "nio"),
                Arguments.of("4.2.21.Final", "1.14.3", "epoll"));
    }

    @ParameterizedTest(name = "{0} on {2}")
    @MethodSource("rows")
    void passes(String netty, String platform, String transport) throws Exception {
        Project project = Agent.project(
                        "suite-" + netty,
                        "io.netty:netty-testsuite:" + netty,
                        Agent.epollOf(netty),
                        "io.netty:netty-tcnative-boringssl-static:2.0.85.Final:" + Project.NATIVE,
                        "org.junit.platform:junit-platform-launcher:" + platform,
                        "net.bytebuddy:byte-buddy:1.17.7")
                .withSources("Suite");
        Maven.build("compile", List.of(project));
        ClassPath classPath = project.classes().plus(project.jars());

        assertEachOnTheFabric(classPath, transport, ON_THE_FABRIC);
        for (String name : LONG) {
            assertEachOnTheFabric(classPath, transport, List.of(name));
        }

        List<String> all = new ArrayList<>(ON_THE_FABRIC);
        all.addAll(ON_EITHER_PATH);
        if (netty.startsWith("4.2")) {
            all.add("SocketChannelEOFTest");
        }
        Output moving = run(classPath, "-Dio.nettysmc.upgradeThreshold=0", transport, all);
        assertThat(Agent.reported(moving, "shared_memory")).isPositive();
    }

    /** The suite prints each test's upgrades, and the bytes that it sent by TCP and by shared memory. */
    private static void assertEachOnTheFabric(ClassPath classPath, String transport, List<String> classes)
            throws Exception {
        assertThat(paths(run(classPath, "-Dio.nettysmc.upgrade=required", transport, classes)))
                .allSatisfy(line -> assertThat(line).matches("path [1-9]\\d* 0 [1-9].*"));
    }

    private static List<String> paths(Output output) {
        return output.out().lines().filter(line -> line.startsWith("path ")).toList();
    }

    private static Output run(ClassPath classPath, String flag, String transport, List<String> classes)
            throws Exception {
        List<String> arguments = new ArrayList<>(List.of(flag, "-Xmx2g", CERTIFICATES, "app.Suite", transport));
        arguments.addAll(classes);
        Output output = Agent.java(classPath, arguments.toArray(String[]::new)).succeeds();
        assertThat(classes)
                .allMatch(name -> paths(output).stream().anyMatch(line -> line.contains('.' + name + "Run")));
        return output;
    }
}
