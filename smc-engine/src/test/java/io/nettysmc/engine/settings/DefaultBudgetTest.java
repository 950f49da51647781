package io.nettysmc.engine.settings;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The budget's size, and the memory limit as it is read from trees like the kernel's. */
class DefaultBudgetTest {
    private static final long MIB = 1 << 20;
    private static final long HOST = 8192 * MIB;
    private static final long HEAP = 100 * MIB;
    private static final String V2 = "30 24 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate";

    @TempDir
    private Path root;

    @BeforeEach
    void describeHost() throws IOException {
        write("proc/meminfo", "MemTotal:        " + HOST / 1024 + " kB\nMemFree:            1000 kB");
    }

    private void write(String name, Object content) throws IOException {
        Path file = root.resolve(name);
        Files.createDirectories(file.getParent());
        Files.writeString(file, content + "\n");
    }

    private void belongTo(String cgroups, String... mounts) throws IOException {
        write("proc/self/cgroup", cgroups);
        write("proc/self/mountinfo", "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n" + String.join("\n", mounts));
    }

    private long memory() {
        return DefaultBudget.of(root.toFile(), HEAP).memory();
    }

    @ParameterizedTest(name = "{0} MiB with a heap of {1} MiB gives {2} MiB")
    @CsvSource({
        "262144, 65536, 8192",
        "65536, 16384, 2048",
        "65536, 61440, 1024",
        "16384, 4096, 512",
        "4096, 1024, 512",
        "2048, 1536, 48",
        "1024, 256, 152",
        "512, 128, 60",
        "512, 384, 8",
        "256, 256, 4",
        "256, 4096, 4",
        "32, 16, 0"
    })
    void followsTheMemoryThatTheHeapLeaves(long memory, long heap, long budget) {
        assertThat(new DefaultBudget(memory * MIB, heap * MIB).bytes()).isEqualTo(budget * MIB);
    }

    @Test
    void theLimitOnMappingsIsTheKernelsOrElseItsDefault() throws IOException {
        assertThat(MemoryLimit.readMappings(root.toFile())).isEqualTo(65_530);
        write("proc/sys/vm/max_map_count", 1_048_576);
        assertThat(MemoryLimit.readMappings(root.toFile())).isEqualTo(1_048_576);
    }

    @Test
    void aHeapWithNoLimitLeavesNothing() {
        assertThat(new DefaultBudget(HOST, Long.MAX_VALUE).bytes()).isEqualTo(HOST / 64);
    }

    @Test
    void withNoFilesTheHeapIsAllThereIs() throws IOException {
        Files.delete(root.resolve("proc/meminfo"));
        assertThat(memory()).isEqualTo(HEAP);
    }

    @ParameterizedTest
    @ValueSource(strings = {"max", "", "-1", "many", "18446744073709551615", "9223372036854771712"})
    void withNoLimitTheHostDecides(String text) throws IOException {
        belongTo("nonsense\n0::/", " - cgroup2 ", V2);
        write("sys/fs/cgroup/memory.max", text);
        assertThat(memory()).isEqualTo(HOST);
    }

    @ParameterizedTest
    @ValueSource(strings = {"memory.max", "pods/memory.max", "pods/a:b/memory.max", "pods/a:b/memory.high"})
    void version2TakesTheLeastOnTheWayUp(String least) throws IOException {
        belongTo("0::/pods/a:b", V2);
        write("sys/fs/cgroup/pods/memory.max", 900 * MIB);
        write("sys/fs/cgroup/pods/a:b/memory.max", "max");
        write("sys/fs/cgroup/pods/other/memory.max", MIB);
        write("sys/fs/cgroup/" + least, 300 * MIB);
        assertThat(memory()).isEqualTo(300 * MIB);
    }

    @Test
    void version1BesideVersion2AndOtherControllers() throws IOException {
        belongTo(
                "5:cpu,cpuacct:/other\n4:blkio,memory:/service\n0::/",
                "31 30 0:27 / /sys/fs/cgroup/cpu rw - cgroup cgroup rw,cpu,cpuacct",
                "32 30 0:28 / /sys/fs/cgroup/memory rw - cgroup cgroup rw,blkio,memory",
                "33 30 0:29 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw");
        write("sys/fs/cgroup/cpu/service/memory.limit_in_bytes", MIB);
        write("sys/fs/cgroup/memory/other/memory.limit_in_bytes", MIB);
        write("sys/fs/cgroup/memory/service/memory.limit_in_bytes", 300 * MIB);
        assertThat(memory()).isEqualTo(300 * MIB);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/pod/a\\x2db", "/pod/a\\x2db/inner", "/"})
    void aMountThatShowsOnlyTheContainer(String cgroup) throws IOException {
        belongTo("4:memory:" + cgroup, "32 30 0:28 /pod/a\\134x2db /my\\040cgroup ro - cgroup cgroup rw,memory");
        write("my cgroup/memory.limit_in_bytes", 900 * MIB);
        assertThat(memory()).isEqualTo(900 * MIB);

        write("my cgroup/memory.stat", "cache 4096\nhierarchical_memory_limit " + 300 * MIB);
        assertThat(memory()).isEqualTo(300 * MIB);
    }

    @Test
    void aMountOfAnotherCgroupIsPassedOver() throws IOException {
        belongTo("0::/pods/ab", "30 24 0:26 /pods/a /watched rw - cgroup2 cgroup2 rw");
        write("watched/memory.max", MIB);
        assertThat(memory()).isEqualTo(HOST);
    }
}
