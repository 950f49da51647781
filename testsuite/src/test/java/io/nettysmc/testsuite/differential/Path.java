package io.nettysmc.testsuite.differential;

import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.UpgradeMode;

/** What joins the two ends of a connection. */
enum Path {
    /** Netty's own transport. Running the tests on it shows that they expect the right thing. */
    EPOLL(DataPath.TCP, UpgradeMode.OFF),
    /** Our client, which looks for an upgrade, and epoll's server. */
    EPOLL_PEER(DataPath.TCP, UpgradeMode.AUTO),
    TCP(DataPath.TCP, UpgradeMode.OFF),
    SHARED_MEMORY(DataPath.SHARED_MEMORY, UpgradeMode.REQUIRED),
    SHARED_MEMORY_AUTO(DataPath.SHARED_MEMORY, UpgradeMode.AUTO),
    /** Netty's own transport, in a JVM that has the agent. */
    AGENT(DataPath.SHARED_MEMORY, UpgradeMode.AUTO),
    RDMA(DataPath.RDMA, UpgradeMode.REQUIRED),
    RDMA_AUTO(DataPath.RDMA, UpgradeMode.AUTO);

    final DataPath dataPath;
    final UpgradeMode mode;

    Path(DataPath dataPath, UpgradeMode mode) {
        this.dataPath = dataPath;
        this.mode = mode;
    }

    /** Whether both ends have Netty's own channels. */
    boolean isEpoll() {
        return this == EPOLL || this == AGENT;
    }

    boolean hasFabric() {
        return dataPath != DataPath.TCP;
    }

    /** Whether connections start on TCP and then move. */
    boolean hasHandover() {
        return hasFabric() && mode == UpgradeMode.AUTO;
    }
}
