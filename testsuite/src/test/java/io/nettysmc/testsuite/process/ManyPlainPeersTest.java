package io.nettysmc.testsuite.process;

import io.nettysmc.testsuite.support.Fabric;

class ManyPlainPeersTest extends ManyPlainPeersContract {
    @Override
    Fabric fabric() {
        return Fabric.sharedMemory();
    }
}
