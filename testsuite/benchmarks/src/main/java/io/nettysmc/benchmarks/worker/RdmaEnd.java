package io.nettysmc.benchmarks.worker;

import io.nettysmc.engine.settings.PortSelector;
import io.nettysmc.engine.settings.Setting;
import io.nettysmc.engine.settings.SettingSources;
import io.nettysmc.engine.settings.SettingValues;
import io.nettysmc.engine.settings.Settings;
import io.nettysmc.engine.verbs.Port;
import io.nettysmc.engine.verbs.PortScanner;
import io.nettysmc.engine.verbs.Ports;
import io.nettysmc.engine.verbs.Verbs;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one host's figures on RDMA depend on, as a worker there sees it.
 *
 * @param adapter facts about the port that the engine would take, by name
 * @param settings those that have a value, by name
 */
public record RdmaEnd(Machine machine, Map<String, String> adapter, Map<String, String> settings) {
    private static final String UNKNOWN = "unknown";

    /** Describes this host, for connections that have the address {@code local} here. */
    static RdmaEnd here(InetAddress local) throws IOException {
        SettingValues values = SettingSources.read();
        Map<String, String> settings = new LinkedHashMap<>();
        for (Setting<?> setting : Settings.ALL) {
            if (setting.scope != Setting.Scope.AGENT && !values.show(setting).isEmpty()) {
                settings.put(setting.name, values.show(setting));
            }
        }
        return new RdmaEnd(Machine.here(), adapterOf(findPort(local, values.given(Settings.RDMA_PORT))), settings);
    }

    private static Port findPort(InetAddress local, @Nullable PortSelector named) throws IOException {
        Ports ports = PortScanner.scan();
        Port port = named == null ? ports.forAddress(local) : ports.select(named, local);
        if (port == null) {
            throw new IOException("No RDMA port has the address " + local.getHostAddress()
                    + ", or is named by rdmaPort. Run ./smc doctor there");
        }
        return port;
    }

    private static Map<String, String> adapterOf(Port port) throws IOException {
        Path device = Path.of("/sys/class/infiniband", port.device());
        Path driver = device.resolve("device/driver");
        long memlock = Verbs.memlockLimit();
        Map<String, String> facts = new LinkedHashMap<>();
        facts.put("port", port.describe());
        facts.put("adapter", read(device.resolve("hca_type"), read(device.resolve("node_desc"), UNKNOWN)));
        facts.put("board", read(device.resolve("board_id"), UNKNOWN));
        facts.put("driver", Files.exists(driver) ? describeDriver(driver.toRealPath()) : UNKNOWN);
        facts.put("firmware", read(device.resolve("fw_ver"), UNKNOWN));
        facts.put("rate", read(device.resolve("ports/" + port.number() + "/rate"), UNKNOWN));
        facts.put("MTU", Integer.toString(128 << port.mtuCode()));
        facts.put("locked memory", memlock == Long.MAX_VALUE ? "unlimited" : memlock / 1024 + " KiB");
        return facts;
    }

    /** A driver that comes with the kernel has no version of its own. */
    private static String describeDriver(Path driver) throws IOException {
        return (driver.getFileName() + " " + read(driver.resolve("module/version"), "")).strip();
    }

    /** Each driver has only some of these files, and a software device next to none. */
    private static String read(Path file, String otherwise) throws IOException {
        String text = Files.isReadable(file) ? Files.readString(file).strip() : "";
        return text.isEmpty() ? otherwise : text;
    }
}
