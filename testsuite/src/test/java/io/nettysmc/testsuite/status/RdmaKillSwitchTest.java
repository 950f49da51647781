package io.nettysmc.testsuite.status;

import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsupport.FullOnly;
import org.junit.jupiter.api.Tag;

@Tag("rdma")
@FullOnly
class RdmaKillSwitchTest extends KillSwitchContract {
    RdmaKillSwitchTest() {
        super(Fabric.rdma());
    }
}
