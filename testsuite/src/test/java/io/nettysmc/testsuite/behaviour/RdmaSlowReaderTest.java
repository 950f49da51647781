package io.nettysmc.testsuite.behaviour;

import io.nettysmc.testsuite.support.Fabric;
import org.junit.jupiter.api.Tag;

@Tag("rdma")
class RdmaSlowReaderTest extends SlowReaderContract {
    RdmaSlowReaderTest() {
        super(Fabric.rdma());
    }
}
