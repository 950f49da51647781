package io.nettysmc.testsuite.process;

import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsupport.FullOnly;
import org.junit.jupiter.api.Tag;

@Tag("rdma")
@FullOnly
class RdmaManyPlainPeersTest extends ManyPlainPeersContract {
    @Override
    Fabric fabric() {
        return Fabric.rdma();
    }
}
