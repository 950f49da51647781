package io.nettysmc.engine.monitor;

import io.nettysmc.engine.settings.SettingSources;
import io.nettysmc.engine.status.Counters;
import io.nettysmc.engine.status.Log;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import javax.management.InstanceAlreadyExistsException;
import javax.management.JMException;
import javax.management.ObjectName;

/** The process's MXBean. This class cannot be loaded on a runtime without {@code java.management}. */
final class StatusBean implements StatusMXBean {
    private static final String NAME = SettingSources.PROPERTY_PREFIX.replaceAll("\\.$", ":type=Status");

    private StatusBean() {}

    /** Registers it, and returns what takes that back. A copy of the engine in another class loader gets a number. */
    static Runnable register() {
        try {
            for (int copy = 1; ; copy++) {
                ObjectName name = new ObjectName(copy == 1 ? NAME : NAME + ",copy=" + copy);
                if (tryToRegister(name)) {
                    return () -> unregister(name);
                }
            }
        } catch (JMException e) {
            Log.warn("The status MXBean could not be registered.", e);
            return () -> {};
        }
    }

    private static boolean tryToRegister(ObjectName name) throws JMException {
        try {
            ManagementFactory.getPlatformMBeanServer().registerMBean(new StatusBean(), name);
            return true;
        } catch (InstanceAlreadyExistsException e) {
            return false;
        }
    }

    private static void unregister(ObjectName name) {
        try {
            ManagementFactory.getPlatformMBeanServer().unregisterMBean(name);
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
        return Monitor.report().connections();
    }

    @Override
    public List<StatusReport.Peer> getPeers() {
        return Monitor.report().peers();
    }

    @Override
    public List<StatusReport.Group> getGroups() {
        return Monitor.report().groups();
    }

    @Override
    public Map<String, Long> getTotals() {
        return Counters.totals();
    }
}
