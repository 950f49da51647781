package io.nettysmc.engine.monitor;

import io.nettysmc.engine.settings.SettingSources;
import io.nettysmc.engine.status.Log;
import java.lang.management.ManagementFactory;
import javax.management.InstanceAlreadyExistsException;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** Registers the {@link StatusMXBean}. This class cannot be loaded on a runtime without {@code java.management}. */
final class BeanRegistration {
    private static final String NAME = SettingSources.PROPERTY_PREFIX.replaceAll("\\.$", ":type=Status");

    private BeanRegistration() {}

    /**
     * Returns what takes the registration back, or null if it must wait for JMX to start. To start JMX fixes the choice
     * of the MBean server and of the log manager, which a program may make late.
     */
    static @Nullable Runnable register(StatusMXBean bean, boolean mayStartJmx) {
        try {
            MBeanServer server = mayStartJmx ? ManagementFactory.getPlatformMBeanServer() : platformServer();
            for (int copy = 1; server != null; copy++) {
                ObjectName name = new ObjectName(copy == 1 ? NAME : NAME + ",copy=" + copy);
                try {
                    server.registerMBean(bean, name);
                    return () -> unregister(server, name);
                } catch (InstanceAlreadyExistsException ignored) {
                    // A copy of the engine in another class loader has this name.
                }
            }
            return null;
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

    private static void unregister(MBeanServer server, ObjectName name) {
        try {
            server.unregisterMBean(name);
        } catch (JMException ignored) {
            // Somebody else has done it.
        }
    }
}
