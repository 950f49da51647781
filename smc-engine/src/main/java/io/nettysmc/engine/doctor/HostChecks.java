package io.nettysmc.engine.doctor;

import io.nettysmc.engine.ProcessState;
import io.nettysmc.engine.doctor.Findings.Outcome;
import io.nettysmc.engine.rendezvous.SharedDirectory;
import io.nettysmc.engine.settings.DefaultBudget;
import io.nettysmc.engine.settings.Limits;
import io.nettysmc.engine.settings.ProcessSettings;
import io.nettysmc.engine.settings.RdmaSettings;
import io.nettysmc.engine.settings.SettingSources;
import io.nettysmc.engine.settings.SettingValues;
import io.nettysmc.engine.settings.Settings;
import io.nettysmc.engine.settings.SocketSettings;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.status.StreamPath;
import io.nettysmc.engine.verbs.Port;
import io.nettysmc.engine.verbs.PortScanner;
import io.nettysmc.engine.verbs.Ports;
import io.nettysmc.engine.verbs.Verbs;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The doctor's checks of this host. The fabrics are tried only if the libraries and the settings are sound. */
final class HostChecks {
    private static final int FIRST_JAVA_TO_RESTRICT_JNI = 24;

    private final Findings findings;

    private HostChecks(Findings findings) {
        this.findings = findings;
    }

    /** Returns whether the transport can run at all. */
    static boolean run(Findings findings, DoctorCommand.FrontEnd frontEnd) throws InterruptedException {
        HostChecks checks = new HostChecks(findings);
        // Java comes first, since a JVM that only warns grants native access once a library has been loaded.
        checks.checkJava();
        if (!frontEnd.load(findings) || !checks.checkProperties()) {
            return false;
        }
        ProcessState.CURRENT.monitor.ignorePolicy();
        checks.selfTest(InetAddress.getLoopbackAddress(), null);
        checks.checkBudget();
        checks.checkSharedDirectory();
        checks.checkRdma();
        return true;
    }

    private void checkJava() {
        String java = "Java " + Runtime.version() + " on " + System.getProperty("os.name") + ' '
                + System.getProperty("os.arch");
        if (Runtime.version().feature() < FIRST_JAVA_TO_RESTRICT_JNI || hasNativeAccess()) {
            findings.add("java", Outcome.OK, java);
        } else {
            findings.add(
                    "java",
                    Outcome.WARNING,
                    java + " restricts native libraries. Add --enable-native-access=ALL-UNNAMED");
        }
    }

    private static boolean hasNativeAccess() {
        try {
            return (boolean) Module.class.getMethod("isNativeAccessEnabled").invoke(HostChecks.class.getModule());
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Java 22 and later have this method", e);
        }
    }

    private boolean checkProperties() {
        String misspelling = SettingSources.misspelling();
        if (misspelling != null) {
            findings.add("properties", Outcome.WARNING, misspelling);
        }
        try {
            ProcessSettings settings = SettingSources.readAll();
            Limits.of(settings.values());
            if (settings.problem() != null) {
                findings.add("properties", Outcome.FAILED, "Correct " + settings.file() + ": " + settings.problem());
            }
            return settings.problem() == null;
        } catch (IllegalArgumentException e) {
            findings.add("properties", Outcome.FAILED, "Correct the io.nettysmc settings: " + e.getMessage());
            return false;
        }
    }

    private void checkBudget() {
        if (SettingSources.read().given(Settings.MEMORY_BUDGET) == null) {
            DefaultBudget budget = DefaultBudget.ofProcess();
            findings.add(
                    "memory",
                    budget.bytes() == 0 ? Outcome.WARNING : Outcome.OK,
                    "The default ring budget is " + budget.explain() + ". For a service's figure, give this its -Xmx");
        }
    }

    private void checkSharedDirectory() {
        Path directory = SettingSources.read().given(Settings.SHARED_DIRECTORY);
        if (directory != null) {
            try {
                new SharedDirectory(directory).check();
                findings.add("directory", Outcome.OK, "This user can make and reach sockets in " + directory);
            } catch (IOException e) {
                findings.add("directory", Outcome.FAILED, e.getMessage());
            }
        }
    }

    private void checkRdma() {
        Refusal cause = Verbs.unavailabilityCause();
        if (cause != null) {
            boolean absent = cause.reason() == Reason.NO_FABRIC;
            findings.add("verbs", absent ? Outcome.ABSENT : Outcome.FAILED, cause.getMessage());
            return;
        }
        findings.add("verbs", Outcome.OK, "There is a device, the JVM has its flag, and libibverbs has loaded");
        try {
            checkMemlock(Verbs.memlockLimit());
            checkPorts(PortScanner.scan());
            checkRdmaIsNamed();
        } catch (IOException e) {
            findings.add(
                    "port",
                    Outcome.FAILED,
                    e.getMessage() + ". Check that this user can read and write /dev/infiniband/*");
        }
    }

    private void checkRdmaIsNamed() {
        SettingValues values = SettingSources.read();
        if (findings.fabrics.contains(Findings.nameOf(StreamPath.RDMA))
                && !RdmaSettings.of(values).isNamed(SocketSettings.of(values))) {
            findings.add("fabrics", Outcome.WARNING, RdmaSettings.NOT_NAMED);
        }
    }

    private void checkMemlock(long limit) {
        if (limit == Long.MAX_VALUE) {
            findings.add("memlock", Outcome.OK, "Locked memory is unlimited");
        } else {
            findings.add(
                    "memlock",
                    Outcome.WARNING,
                    "Locked memory is limited to " + limit / 1024 + " KiB. Without CAP_IPC_LOCK, keep it"
                            + " above memoryBudget with ulimit -l, systemd's LimitMEMLOCK,"
                            + " or a container's --ulimit memlock");
        }
    }

    private void checkPorts(Ports ports) {
        String obstacle = ports.obstacle();
        if (obstacle != null) {
            findings.add("port", Outcome.FAILED, obstacle);
        }
        for (Port port : ports.all()) {
            if (port.address().isLinkLocalAddress()) {
                continue;
            }
            String description = port.describe();
            if (port.isActive()) {
                String caveat =
                        port.infiniBand() == null ? "" : ". The transport's InfiniBand has run on a stand-in only";
                findings.add("port", Outcome.OK, description + ", MTU " + (128 << port.mtuCode()) + caveat);
                selfTest(port.address(), port.name());
            } else {
                String other = port.infiniBand() == null ? "ip link" : "that a subnet manager runs";
                findings.add("port", Outcome.WARNING, description + " is down. Check its cable, and " + other);
            }
        }
    }

    private void selfTest(InetAddress address, @Nullable String rdmaPort) {
        String fabric = Findings.nameOf(rdmaPort == null ? StreamPath.SHARED_MEMORY : StreamPath.RDMA);
        String what = "An echo at " + address.getHostAddress();
        try {
            SelfTest.run(address, rdmaPort);
            findings.add(fabric, Outcome.OK, what + " came back intact");
            findings.fabrics.add(fabric);
        } catch (IOException e) {
            findings.add(fabric, Outcome.FAILED, what + " failed: " + e.getMessage());
        }
    }
}
