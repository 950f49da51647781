package io.nettysmc.benchmarks.worker;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** The settings and counters of Linux's own SMC-R, which are the whole guest's. Only the lab prepares them. */
public final class KernelSmc {
    /** The property that names the folder of the programs that are built from {@code src/main/c}. */
    public static final String TOOLS = "smc.kernelTools";

    public static final String WORK_REQUESTS = "KERNEL_WORK_REQUESTS";
    static final String BYTES_SENT = "KERNEL_BYTES_SENT";

    /** Linux's default. */
    private static final int AUTOCORKING_SIZE = 64 * 1024;

    private KernelSmc() {}

    /** It applies to open connections too, since the kernel reads the setting on each send. */
    static void setAutocorking(boolean on) throws IOException {
        Files.writeString(Path.of("/proc/sys/net/smc/autocorking_size"), Integer.toString(on ? AUTOCORKING_SIZE : 0));
    }

    /** Empty unless this worker uses the kernel's SMC. That posts each work request alone, so its calls count them. */
    static Map<String, Long> counters() throws IOException {
        if (System.getProperty(TOOLS) == null) {
            return Map.of();
        }
        Process tool = new ProcessBuilder(System.getProperty(TOOLS) + "/kernel-smc", "sent")
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        String sent = new String(tool.getInputStream().readAllBytes(), StandardCharsets.US_ASCII);
        String calls = Files.readString(Path.of("/sys/kernel/tracing/kprobe_profile"))
                .strip()
                .split(" +", -1)[1];
        return Map.of(BYTES_SENT, Long.parseLong(sent.strip()), WORK_REQUESTS, Long.parseLong(calls));
    }
}
