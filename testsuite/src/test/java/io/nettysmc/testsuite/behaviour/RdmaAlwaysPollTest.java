package io.nettysmc.testsuite.behaviour;

import io.nettysmc.testsuite.support.Fabric;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledIf;

@Tag("rdma")
@EnabledIf(
        value = "io.nettysmc.testsuite.support.StandIn#isInUse",
        disabledReason = "Two loops that poll would starve the only core of a lab guest")
class RdmaAlwaysPollTest extends AlwaysPollTest {
    @Override
    Fabric fabric() {
        return Fabric.rdma();
    }
}
