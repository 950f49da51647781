/** Runs Reactor Netty, Spring WebFlux and Vert.x on the SMC transport. */
module io.nettysmc.integrations {
    requires transitive io.nettysmc.channel;
    requires static io.netty.transport.classes.epoll;
    requires static io.vertx.core;
    requires static reactor.core;
    requires static reactor.netty.core;

    exports io.nettysmc.reactor;
    exports io.nettysmc.vertx;
}
