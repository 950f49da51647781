package io.nettysmc.testsuite.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.testsuite.support.Commands;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Unless a test adds the export flag, RDMA cannot work, whether or not this host has a device. */
class DoctorTest {
    @Test
    void sharedMemoryWorks() throws Exception {
        assertThat(Visit.run(0, List.of(), "--require", "shared_memory"))
                .containsPattern("ok +shared_memory .* intact")
                .endsWith("Working fabrics: shared_memory\n")
                .doesNotContain("SLF4J");
    }

    @Test
    void aMissingFabricFailsAScriptThatRequiresIt() throws Exception {
        assertThat(Visit.run(1, List.of(), "--json", "--require", "rdma"))
                .contains("\"fabrics\": [\"shared_memory\"],", "rdma is required")
                .containsPattern(
                        "\\{\"check\": \"verbs\", \"status\": \"(absent|failed)\", \"detail\": \"[^\"]+\"}\n  ]\n}");
    }

    @Test
    void librariesThatDoNotLoadComeWithACure() throws Exception {
        assertThat(Visit.run(1, List.of("-Dio.netty.transport.noNative=true")))
                .containsPattern("failed +libraries .*io.netty.transport.noNative")
                .contains("Working fabrics: none");
    }

    @Test
    void aSandboxWithoutNetlinkIsNamed(@TempDir Path folder) throws Exception {
        Path source = Files.writeString(folder.resolve("sandbox.c"), """
                #include <errno.h>
                #include <sys/socket.h>
                #include <sys/syscall.h>
                #include <unistd.h>
                int socket(int family, int type, int protocol) {
                    if (family == AF_NETLINK) {
                        errno = EAFNOSUPPORT;
                        return -1;
                    }
                    return syscall(SYS_socket, family, type, protocol);
                }
                """);
        Path library = folder.resolve("sandbox.so");
        Commands.run("cc", "-shared", "-fPIC", "-o", library.toString(), source.toString());
        assertThat(Visit.runThrough(List.of("env", "LD_PRELOAD=" + library), 1, List.of()))
                .containsPattern("failed +shared_memory .*allow AF_NETLINK");
    }

    @Test
    void anotherSystemIsToldSoInValidJson() throws Exception {
        assertThat(Visit.run(1, List.of("-Dos.name=Plan \"9\"\t"), "--json"))
                .contains("needs Linux, and this is Plan \\u00229\\u0022\\u0009.", "\"fabrics\": [],");
    }

    @Test
    void badPropertiesAreNamed() throws Exception {
        assertThat(Visit.run(1, List.of("-Dio.nettysmc.rdmaPrefixes=nonsense")))
                .containsPattern("failed +properties .*nonsense");
        assertThat(Visit.run(1, List.of("-Dio.nettysmc.upgrade=nonsense"))).containsPattern("failed .*nonsense");
    }

    @Test
    void theSharedDirectoryIsTriedAndLeftEmpty(@TempDir Path folder) throws Exception {
        String flag = "-Dio.nettysmc.sharedDirectory= " + folder;
        assertThat(Visit.run(0, List.of(flag + ' '))).containsPattern("ok +directory ");
        assertThat(folder).isEmptyDirectory();
        assertThat(Visit.run(0, List.of(flag + "/missing"))).containsPattern("failed +directory .*does not exist");
    }

    @Test
    void usageIsExplained() throws Exception {
        assertThat(Visit.run(0, List.of(), "--help")).contains("--json", "--require");
        assertThat(Visit.run(64, List.of(), "--require")).contains("needs shared_memory or rdma");
        assertThat(Visit.run(64, List.of(), "--jsn")).contains("no option --jsn");
    }
}
