package io.nettysmc.engine.status;

/** The ways by which a connection's bytes can travel. */
public enum Route {
    TCP,
    SHARED_MEMORY,
    RDMA
}
