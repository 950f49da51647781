package app;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.time.Instant;
import java.util.function.Function;
import java.util.zip.CRC32C;

/** What the application of each framework does: its server has two paths, and its client gets both. */
public final class Download {
    /** The path that answers with the file that the property {@code file} names. */
    public static final String FILE = "/file";

    /** The path that answers with the connection's {@link Traffic}. */
    public static final String TRAFFIC = "/traffic";

    private Download() {}

    static Path file() {
        return Path.of(System.getProperty("file"));
    }

    /** Makes small requests until the connection has left TCP, then gets the file, and reports. */
    static void afterTheMove(Function<String, byte[]> get) {
        Instant deadline = Instant.now().plusSeconds(60);
        String traffic;
        do {
            traffic = new String(get.apply(TRAFFIC), UTF_8);
        } while (!traffic.contains("movedBothWays=true") && Instant.now().isBefore(deadline));
        System.out.println("checksum=" + checksum(get.apply(FILE)));
        String after = new String(get.apply(TRAFFIC), UTF_8);
        System.out.println(after + "\nfileByFabric=" + (fabricBytes(after) - fabricBytes(traffic)));
    }

    /** Adds both directions, so that it does not matter which end reported. */
    private static long fabricBytes(String traffic) {
        return traffic.lines()
                .filter(line -> line.startsWith("fabric"))
                .mapToLong(line -> Long.parseLong(line.substring(line.indexOf('=') + 1)))
                .sum();
    }

    public static long checksum(byte[] bytes) {
        CRC32C checksum = new CRC32C();
        checksum.update(bytes);
        return checksum.getValue();
    }
}
