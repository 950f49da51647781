package io.nettysmc.testsuite.conformance;

import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.UpgradeMode;

/** One way to run the suite. Our channels always look for their peer at the first opportunity. */
enum Row {
    SHARED_MEMORY("Shared memory, REQUIRED", DataPath.SHARED_MEMORY, UpgradeMode.REQUIRED),
    HANDOVER("Shared memory, AUTO", DataPath.SHARED_MEMORY, UpgradeMode.AUTO),
    NIO_CLIENT("SMC server, NIO client", DataPath.TCP, UpgradeMode.AUTO),
    NIO_SERVER("NIO server, SMC client", DataPath.TCP, UpgradeMode.AUTO),
    RDMA("RDMA on Soft-RoCE, REQUIRED", DataPath.RDMA, UpgradeMode.REQUIRED),
    STAND_IN("RDMA on the stand-in, REQUIRED", DataPath.RDMA, UpgradeMode.REQUIRED);

    final String title;
    final DataPath path;
    final UpgradeMode mode;

    Row(String title, DataPath path, UpgradeMode mode) {
        this.title = title;
        this.path = path;
        this.mode = mode;
    }
}
