package io.nettysmc.testsuite.status;

import io.nettysmc.testsuite.support.Fabric;
import org.junit.jupiter.api.Tag;

@Tag("rdma")
class RdmaKillSwitchTest extends KillSwitchContract {
    RdmaKillSwitchTest() {
        super(Fabric.rdma());
    }
}
