package io.nettysmc.engine.monitor;

import io.nettysmc.engine.settings.SettingSources;
import io.nettysmc.engine.status.Counters;
import io.nettysmc.engine.status.Log;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import javax.management.InstanceAlreadyExistsException;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** The process's MXBean. This class cannot be loaded on a runtime without {@code java.management}. */
final class StatusBean implements StatusMXBean {
    private static final String NAME = SettingSources.PROPERTY_PREFIX.replaceAll("\\.$", ":type=Status");

    private StatusBean() {}

    /**
     * Registers it, and returns what takes that back, or null if it must wait for JMX to start. A copy of the engine in
     * another class loader gets a number.
     */
    static @Nullable Runnable register(boolean mayStartJmx) {
        try {
            MBeanServer server = mayStartJmx ? ManagementFactory.getPlatformMBeanServer() : platformServer();
            if (server == null) {
                return null;
            }
            for (int copy = 1; ; copy++) {
                ObjectName name = new ObjectName(copy == 1 ? NAME : NAME + ",copy=" + copy);
                if (tryToRegister(server, name)) {
                    return () -> unregister(server, name);
                }
            }
        } catch (JMException e) {
            Log.warn("The status MXBean could not be registered.", e);
            return () -> {};
        }
    }

    /** Finds it without starting it. Only the platform's server has the JVM's own beans. */
    private static @Nullable MBeanServer platformServer() throws JMException {
        for (MBeanServer server : MBeanServerFactory.findMBeanServer(null)) {
            if (server.isRegistered(new ObjectName("java.lang:type=Runtime"))) {
                return server;
            }
        }
        return null;
    }

    private static boolean tryToRegister(MBeanServer server, ObjectName name) throws JMException {
        try {
            server.registerMBean(new StatusBean(), name);
            return true;
        } catch (InstanceAlreadyExistsException e) {
            return false;
        }
    }

    private static void unregister(MBeanServer server, ObjectName name) {
        try {
            server.unregisterMBean(name);
        } catch (JMException ignored) {
            // Somebody else has done it.
        }
    }

    @Override
    public boolean isSwitchedOff() {
        return Monitor.isSwitchedOff();
    }

    @Override
    public List<StatusReport.Connection> getConnections() {
        return Reports.connections(Monitor.loops().keySet());
    }

    @Override
    public List<StatusReport.Peer> getPeers() {
        return Reports.peers(Monitor.loops().keySet());
    }

    @Override
    public List<StatusReport.Group> getGroups() {
        return Reports.groups(Monitor.loops());
    }

    @Override
    public Map<String, Long> getTotals() {
        return Counters.totals();
    }
}
