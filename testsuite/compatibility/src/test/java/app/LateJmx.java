package app;

import java.lang.management.ManagementFactory;
import javax.management.MBeanServer;
import javax.management.MBeanServerBuilder;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;

/** Chooses its MBean server long after its first connection. Its arguments are a command that asks for its status. */
public final class LateJmx extends MBeanServerBuilder {
    private static volatile boolean chosen;

    public LateJmx() {
        chosen = true;
    }

    public static void main(String[] args) throws Exception {
        try (SelfEcho echo = new SelfEcho()) {
            echo.exchange();
            // The answer shows that the agent's thread has finished starting.
            ProcessBuilder status = new ProcessBuilder(args).inheritIO();
            status.command().add(Long.toString(ProcessHandle.current().pid()));
            System.out.println("status=" + status.start().waitFor());
            System.out.println(
                    "servers=" + MBeanServerFactory.findMBeanServer(null).size());

            System.setProperty("javax.management.builder.initial", LateJmx.class.getName());
            MBeanServer server = ManagementFactory.getPlatformMBeanServer();
            System.out.println("chosen=" + chosen);
            ObjectName name = new ObjectName("io.nettysmc:type=Status");
            while (!server.isRegistered(name)) {
                Thread.sleep(10);
            }
            System.out.println("connections=" + ((CompositeData[]) server.getAttribute(name, "Connections")).length);
        }
    }
}
