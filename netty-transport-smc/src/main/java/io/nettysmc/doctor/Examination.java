package io.nettysmc.doctor;

import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.Smc;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.doctor.Report.Status;
import io.nettysmc.engine.SmcEngine;
import io.nettysmc.engine.settings.DefaultBudget;
import io.nettysmc.engine.settings.Limits;
import io.nettysmc.engine.settings.RdmaSettings;
import io.nettysmc.engine.settings.SettingSources;
import io.nettysmc.engine.settings.SettingValues;
import io.nettysmc.engine.settings.Settings;
import io.nettysmc.engine.settings.SocketSettings;
import io.nettysmc.engine.verbs.Port;
import io.nettysmc.engine.verbs.PortScanner;
import io.nettysmc.engine.verbs.Ports;
import io.nettysmc.engine.verbs.Verbs;
import io.nettysmc.engine.verbs.VerbsUnavailableException;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The checks of this host. The fabrics are tried only if the libraries and the settings are sound. */
final class Examination {
    private static final int FIRST_JAVA_TO_RESTRICT_JNI = 24;

    private final Report report;

    private Examination(Report report) {
        this.report = report;
    }

    /** Returns whether the transport can run at all. */
    static boolean run(Report report) throws InterruptedException {
        Examination examination = new Examination(report);
        // Java comes first, since a JVM that only warns grants native access once a library has been loaded.
        examination.checkJava();
        if (!examination.checkLibraries() || !examination.checkProperties()) {
            return false;
        }
        examination.selfTest(DataPath.SHARED_MEMORY, InetAddress.getLoopbackAddress(), null);
        examination.checkBudget();
        examination.checkSharedDirectory();
        examination.checkRdma();
        return true;
    }

    private void checkJava() {
        String java = "Java " + Runtime.version() + " on " + System.getProperty("os.name") + ' '
                + System.getProperty("os.arch");
        if (Runtime.version().feature() < FIRST_JAVA_TO_RESTRICT_JNI || hasNativeAccess()) {
            report.add("java", Status.OK, java);
        } else {
            report.add(
                    "java",
                    Status.WARNING,
                    java + " restricts native libraries. Add --enable-native-access=ALL-UNNAMED");
        }
    }

    private static boolean hasNativeAccess() {
        try {
            return (boolean) Module.class.getMethod("isNativeAccessEnabled").invoke(Examination.class.getModule());
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Java 22 and later have this method", e);
        }
    }

    private boolean checkLibraries() {
        Throwable cause = Smc.unavailabilityCause();
        if (cause == null) {
            report.add("libraries", Status.OK, "Netty is one release of 4.2, and the native library has loaded");
        } else {
            report.add("libraries", Status.FAILED, cause.getMessage());
        }
        return cause == null;
    }

    private boolean checkProperties() {
        String misspelling = SettingSources.misspelling();
        if (misspelling != null) {
            report.add("properties", Status.WARNING, misspelling);
        }
        try {
            Limits.of(SettingSources.read());
            return true;
        } catch (IllegalArgumentException e) {
            report.add("properties", Status.FAILED, "Correct the io.nettysmc settings: " + e.getMessage());
            return false;
        }
    }

    private void checkBudget() {
        if (SettingSources.read().given(Settings.MEMORY_BUDGET) == null) {
            DefaultBudget budget = DefaultBudget.ofProcess();
            report.add(
                    "memory",
                    budget.bytes() == 0 ? Status.WARNING : Status.OK,
                    "The default ring budget is " + budget.explain() + ". For a service's figure, give this its -Xmx");
        }
    }

    private void checkSharedDirectory() {
        Path directory = SettingSources.read().given(Settings.SHARED_DIRECTORY);
        if (directory != null) {
            try {
                SmcEngine.check(directory);
                report.add("directory", Status.OK, "This user can make and reach sockets in " + directory);
            } catch (IOException e) {
                report.add("directory", Status.FAILED, e.getMessage());
            }
        }
    }

    private void checkRdma() throws InterruptedException {
        VerbsUnavailableException cause = Verbs.unavailabilityCause();
        if (cause != null) {
            boolean absent = cause.reason() == VerbsUnavailableException.Reason.NO_DEVICE;
            report.add("verbs", absent ? Status.ABSENT : Status.FAILED, cause.getMessage());
            return;
        }
        report.add("verbs", Status.OK, "There is a device, the JVM has its flag, and libibverbs has loaded");
        try {
            checkMemlock(Verbs.memlockLimit());
            checkPorts(PortScanner.scan());
            checkRdmaIsNamed();
        } catch (IOException e) {
            report.add(
                    "port",
                    Status.FAILED,
                    e.getMessage() + ". Check that this user can read and write /dev/infiniband/*");
        }
    }

    private void checkRdmaIsNamed() {
        SettingValues values = SettingSources.read();
        if (report.fabrics.contains(DataPath.RDMA) && !RdmaSettings.of(values).isNamed(SocketSettings.of(values))) {
            report.add("fabrics", Status.WARNING, RdmaSettings.NOT_NAMED);
        }
    }

    private void checkMemlock(long limit) {
        if (limit == Long.MAX_VALUE) {
            report.add("memlock", Status.OK, "Locked memory is unlimited");
        } else {
            report.add(
                    "memlock",
                    Status.WARNING,
                    "Locked memory is limited to " + limit / 1024 + " KiB. Without CAP_IPC_LOCK, keep it"
                            + " above memoryBudget with ulimit -l, systemd's LimitMEMLOCK,"
                            + " or a container's --ulimit memlock");
        }
    }

    private void checkPorts(Ports ports) throws InterruptedException {
        String obstacle = ports.obstacle();
        if (obstacle != null) {
            report.add("port", Status.FAILED, obstacle);
        }
        for (Port port : ports.all()) {
            if (port.gid().isLinkLocalAddress()) {
                continue;
            }
            String description = port.describe();
            if (port.isActive()) {
                report.add("port", Status.OK, description + ", MTU " + (128 << port.mtuCode()));
                selfTest(DataPath.RDMA, port.gid(), port.name());
            } else {
                report.add("port", Status.WARNING, description + " is down. Check its cable, and ip link");
            }
        }
    }

    private void selfTest(DataPath fabric, InetAddress address, @Nullable String rdmaPort) throws InterruptedException {
        String echo = "An echo at " + address.getHostAddress();
        try {
            SelfTest.run(fabric, address, new SmcIoHandlerConfig().setRdmaPort(rdmaPort));
            report.add(Report.nameOf(fabric), Status.OK, echo + " came back intact");
            report.fabrics.add(fabric);
        } catch (IOException e) {
            report.add(Report.nameOf(fabric), Status.FAILED, echo + " failed: " + e.getMessage());
        }
    }
}
