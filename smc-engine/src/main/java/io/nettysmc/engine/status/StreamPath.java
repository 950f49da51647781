package io.nettysmc.engine.status;

/** The ways by which a connection's bytes can travel. */
public enum StreamPath {
    TCP,
    SHARED_MEMORY,
    RDMA
}
