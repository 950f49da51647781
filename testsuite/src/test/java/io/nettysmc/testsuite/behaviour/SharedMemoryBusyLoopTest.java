package io.nettysmc.testsuite.behaviour;

import io.nettysmc.testsuite.support.Fabric;

class SharedMemoryBusyLoopTest extends BusyLoopContract {
    SharedMemoryBusyLoopTest() {
        super(Fabric.sharedMemory());
    }
}
