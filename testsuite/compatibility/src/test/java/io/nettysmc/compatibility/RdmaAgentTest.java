package io.nettysmc.compatibility;

import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Stock systems on RDMA. A guest runs no Maven, so it uses what {@link AgentSystemsTest} has built. */
@Tag("rdma")
class RdmaAgentTest {
    @ParameterizedTest
    @CsvSource({"Vertx, Vertx", "Undertow, ApacheHttp"})
    void carriesItsPayloadByRdma(String server, String client) throws Exception {
        String host = System.getProperty("smc.test.address", "10.99.0.1");
        var places = new StockPair.Places(host, List.of(), List.of(), List.of("-Dio.nettysmc.fabrics=rdma"));
        try (StockPair pair = new StockPair(server, client, places)) {
            pair.assertMovesAndObeysTheSwitch("rdma");
        }
    }
}
