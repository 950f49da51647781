package io.nettysmc.testsuite.status;

import io.nettysmc.testsuite.support.Fabric;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

@Tag("rdma")
@EnabledIfSystemProperty(named = "smc.full", matches = "true", disabledReason = "starts JVMs under emulation")
class RdmaKillSwitchTest extends KillSwitchContract {
    RdmaKillSwitchTest() {
        super(Fabric.rdma());
    }
}
