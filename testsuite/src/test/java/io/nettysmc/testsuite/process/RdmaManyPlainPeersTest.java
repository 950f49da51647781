package io.nettysmc.testsuite.process;

import io.nettysmc.testsuite.support.Fabric;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

@Tag("rdma")
@EnabledIfSystemProperty(named = "smc.full", matches = "true", disabledReason = "starts a JVM under emulation")
class RdmaManyPlainPeersTest extends ManyPlainPeersContract {
    @Override
    Fabric fabric() {
        return Fabric.rdma();
    }
}
