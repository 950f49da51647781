package io.nettysmc.benchmarks.load;

/** What one end uses to carry its bytes. */
public enum Transport {
    SMC("smc"),
    EPOLL("epoll"),
    IO_URING("io_uring"),
    /** Unix domain sockets, on epoll. */
    UNIX("unix"),
    /** A bare shared-memory ring. */
    RING("ring");

    private final String label;

    Transport(String label) {
        this.label = label;
    }

    public boolean crossesHosts() {
        return this != UNIX && this != RING;
    }

    @Override
    public String toString() {
        return label;
    }
}
