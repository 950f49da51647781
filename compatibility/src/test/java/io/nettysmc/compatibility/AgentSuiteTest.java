package io.nettysmc.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Netty's socket testsuite under the agent. */
class AgentSuiteTest {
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

    /** More of those, which take minutes. */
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
                        Arguments.of("4.2.21.Final", "1.14.3", "epoll"))
                .limit(Boolean.getBoolean("smc.full") ? Long.MAX_VALUE : 1);
    }

    @ParameterizedTest(name = "{0} on {2}")
    @MethodSource("rows")
    void passes(String netty, String platform, String transport) throws Exception {
        Project project = Agent.project(
                        "suite-" + netty,
                        "io.netty:netty-testsuite:" + netty,
                        Agent.epollOf(netty),
                        "org.junit.platform:junit-platform-launcher:" + platform,
                        "net.bytebuddy:byte-buddy:1.17.7")
                .withSources("Suite");
        Maven.build("compile", List.of(project));
        ClassPath classPath = project.classes().plus(project.jars());

        Output required = run(classPath, "-Dio.nettysmc.upgrade=required", transport, ON_THE_FABRIC);
        assertThat(required.number("passed")).isGreaterThanOrEqualTo(ON_THE_FABRIC.size());
        assertThat(Agent.reported(required, "upgrades")).isGreaterThanOrEqualTo(2 * required.number("passed"));
        assertThat(Agent.reported(required, "tcp")).isZero();

        Output moving = run(
                classPath,
                "-Dio.nettysmc.upgradeThreshold=0",
                transport,
                Stream.concat(ON_THE_FABRIC.stream(), ON_EITHER_PATH.stream()).toList());
        assertThat(moving.number("passed")).isGreaterThanOrEqualTo(required.number("passed") + ON_EITHER_PATH.size());
        assertThat(Agent.reported(moving, "shared_memory")).isPositive();
    }

    private static Output run(ClassPath classPath, String flag, String transport, List<String> classes)
            throws Exception {
        List<String> arguments = new ArrayList<>(List.of(flag, "-Xmx2g", "app.Suite", transport));
        arguments.addAll(classes);
        return Agent.java(classPath, arguments.toArray(String[]::new)).succeeds();
    }
}
