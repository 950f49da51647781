package io.nettysmc.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import app.Peer;
import io.nettysmc.channel.DataPath;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A connection between this build and the last release. Once the released jars are built, it runs no Maven. */
class ReleasedPeerTest {
    private static final String LAB_ADDRESS = "10.99.0.1";

    private static ClassPath released;

    @BeforeAll
    static void findReleasedJars() throws Exception {
        released = ClassPath.released().plus(ClassPath.PROGRAMS);
    }

    @ParameterizedTest(name = "the release is the {0}")
    @ValueSource(strings = {"server", "client"})
    void sharedMemory(String releasedEnd) throws Exception {
        assertStreams(releasedEnd, DataPath.SHARED_MEMORY, "127.0.0.1");
    }

    @Tag("rdma")
    @ParameterizedTest(name = "the release is the {0}")
    @ValueSource(strings = {"server", "client"})
    void rdma(String releasedEnd) throws Exception {
        assertStreams(releasedEnd, DataPath.RDMA, System.getProperty("smc.test.address", LAB_ADDRESS));
    }

    private static void assertStreams(String releasedEnd, DataPath path, String host) throws Exception {
        boolean releaseServes = releasedEnd.equals("server");
        try (Child listener = peer(releaseServes, path, "server", host, "")) {
            Output client =
                    peer(!releaseServes, path, "client", host, listener.port()).succeeds();
            Output server = listener.succeeds();
            for (Output end : List.of(client, server)) {
                assertThat(end.text("path")).as("%s", end).isEqualTo(path.name());
                assertThat(end.number("tcpRead")).as("%s", end).isPositive();
                assertThat(end.number("fabricRead")).as("%s", end).isGreaterThan(Peer.FABRIC_BYTES / 2);
                assertThat(end.number("received")).as("%s", end).isEqualTo(client.number("sent"));
            }
            assertThat(released.entries())
                    .contains(Path.of((releaseServes ? server : client).text("jar")))
                    .doesNotContain(Path.of((releaseServes ? client : server).text("jar")));
        }
    }

    private static Child peer(boolean release, DataPath path, String role, String host, String port) throws Exception {
        return Child.java(
                release ? released : ClassPath.OWN,
                "--add-exports=java.base/sun.nio.ch=ALL-UNNAMED",
                "-Dio.nettysmc.fabrics=" + path.name().toLowerCase(Locale.ROOT),
                "app.Peer",
                role,
                host,
                port);
    }
}
