package io.nettysmc.channel;

import io.nettysmc.engine.status.StreamPath;

/** The way by which a channel's bytes travel. */
public enum DataPath {
    /** The kernel's TCP, where every connection starts. */
    TCP,
    /** Rings that two processes on one host share. */
    SHARED_MEMORY,
    /** RDMA writes between two hosts. */
    RDMA;

    static DataPath of(StreamPath path) {
        return switch (path) {
            case TCP -> TCP;
            case SHARED_MEMORY -> SHARED_MEMORY;
            case RDMA -> RDMA;
        };
    }
}
