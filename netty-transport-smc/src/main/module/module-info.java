/** A Netty transport whose connections start as TCP and move to shared memory or RDMA. */
module io.nettysmc.channel {
    requires transitive io.netty.buffer;
    requires transitive io.netty.common;
    requires transitive io.netty.transport;
    requires transitive io.netty.transport.unix.common;
    requires io.nettysmc.engine;
    requires static io.netty.transport.classes.epoll;
    requires static micrometer.core;

    exports io.nettysmc.channel;
    exports io.nettysmc.doctor;
    exports io.nettysmc.metrics;
    exports io.nettysmc.status;
}
