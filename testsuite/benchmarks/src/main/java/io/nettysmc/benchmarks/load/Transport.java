package io.nettysmc.benchmarks.load;

/** What one end uses to carry its bytes. */
public enum Transport {
    SMC("smc"),
    EPOLL("epoll"),
    NIO("nio"),
    /** Netty's epoll transport, in a JVM that has the agent. */
    AGENT_EPOLL("agent-epoll"),
    AGENT_NIO("agent-nio"),
    /** The JDK's own sockets, or whatever a stock system opens. */
    PLAIN("plain"),
    /** The same, in a JVM that has the agent. */
    AGENT("agent"),
    IO_URING("io_uring"),
    /** Unix domain sockets, on epoll. */
    UNIX("unix"),
    /** Aeron's IPC, whose threads spin. */
    AERON("aeron"),
    /** Linux's own SMC-R, under Netty's epoll transport. */
    KERNEL("kernel"),

    /** A bare RDMA queue pair, whose thread polls. */
    VERBS_POLL("verbs-poll"),
    /** The same, with a thread that sleeps until each message comes. */
    VERBS_SLEEP("verbs-sleep");

    private final String label;

    Transport(String label) {
        this.label = label;
    }

    public boolean crossesHosts() {
        return this != UNIX && this != AERON;
    }

    public boolean isSmc() {
        return this == SMC || isAgent();
    }

    public boolean isAgent() {
        return this == AGENT_EPOLL || this == AGENT_NIO || this == AGENT;
    }

    /** Whether its callers are threads that block, and not handlers. */
    public boolean isBlocking() {
        return this == PLAIN || this == AGENT;
    }

    public boolean isVerbs() {
        return this == VERBS_POLL || this == VERBS_SLEEP;
    }

    @Override
    public String toString() {
        return label;
    }
}
