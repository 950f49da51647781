package io.nettysmc.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A stock system on RDMA. A guest runs no Maven, so it uses the project that {@link AgentSystemsTest} has built. */
@Tag("rdma")
class RdmaAgentTest {
    @Test
    void vertx45() throws Exception {
        Project project = Agent.project("VertxEcho");
        ClassPath classPath = project.classes().plus(project.jars());
        String host = "-Dhost=" + System.getProperty("smc.test.address", "10.99.0.1");
        String fabrics = "-Dio.nettysmc.fabrics=rdma";
        try (Child server = Agent.java(classPath, host, fabrics, "app.VertxEcho")) {
            Output client = Agent.java(classPath, host, fabrics, "app.VertxEcho", server.port())
                    .succeeds();
            assertThat(client.text("exact")).isEqualTo("true");
            assertThat(Agent.reported(client, "rdma")).as(client.err()).isGreaterThan(Agent.reported(client, "tcp"));
        }
    }
}
