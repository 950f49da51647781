package io.nettysmc.benchmarks.load;

/** What one end uses to carry its bytes. */
public enum Transport {
    SMC("smc"),
    /** SMC as it was last released, from its own jars. */
    RELEASED("released"),
    EPOLL("epoll"),
    IO_URING("io_uring"),
    /** Unix domain sockets, on epoll. */
    UNIX("unix"),
    /** A bare shared-memory ring. */
    RING("ring"),
    /** A bare RDMA queue pair, whose thread polls. */
    VERBS_POLL("verbs-poll"),
    /** The same, with a thread that sleeps until each message comes. */
    VERBS_SLEEP("verbs-sleep");

    private final String label;

    Transport(String label) {
        this.label = label;
    }

    public boolean crossesHosts() {
        return this != UNIX && this != RING;
    }

    public boolean isSmc() {
        return this == SMC || this == RELEASED;
    }

    public boolean isVerbs() {
        return this == VERBS_POLL || this == VERBS_SLEEP;
    }

    @Override
    public String toString() {
        return label;
    }
}
