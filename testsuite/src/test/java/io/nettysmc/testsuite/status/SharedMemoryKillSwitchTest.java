package io.nettysmc.testsuite.status;

import io.nettysmc.testsuite.support.Fabric;

class SharedMemoryKillSwitchTest extends KillSwitchContract {
    SharedMemoryKillSwitchTest() {
        super(Fabric.sharedMemory());
    }
}
