/** The internals of the SMC transport. Not an API. */
module io.nettysmc.engine {
    requires java.management;
    requires static jdk.jfr;

    exports io.nettysmc.engine to io.nettysmc.channel;
    exports io.nettysmc.engine.doctor to io.nettysmc.channel;
    exports io.nettysmc.engine.linux to io.nettysmc.channel;
    exports io.nettysmc.engine.loop to io.nettysmc.channel;
    exports io.nettysmc.engine.monitor; // JMX calls the MXBean from a module with no name.
    exports io.nettysmc.engine.settings to io.nettysmc.channel;
    exports io.nettysmc.engine.status to io.nettysmc.channel;
    exports io.nettysmc.engine.stream to io.nettysmc.channel;
    exports io.nettysmc.engine.upgrade to io.nettysmc.channel;
}
