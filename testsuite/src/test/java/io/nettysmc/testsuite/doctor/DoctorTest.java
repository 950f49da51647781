package io.nettysmc.testsuite.doctor;

import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.nettysmc.testsuite.support.Commands;
import io.nettysmc.testsuite.support.Tool;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Unless a test adds the export flag, RDMA cannot work, whether or not this host has a device. */
class DoctorTest {
    @Test
    void sharedMemoryWorks() throws Exception {
        assertThat(Tool.DOCTOR.run(0, List.of(), "--require", "shared_memory"))
                .containsPattern("ok +shared_memory .* intact")
                .endsWith("Working fabrics: shared_memory\n")
                .doesNotContain("SLF4J");
    }

    @Test
    void aMissingFabricFailsAScriptThatRequiresIt() throws Exception {
        assertThat(Tool.DOCTOR.run(1, List.of(), "--json", "--require", "rdma"))
                .contains("\"fabrics\": [\"shared_memory\"],", "rdma is required")
                .containsPattern("\\{\"check\": \"verbs\", \"detail\": \"[^\"]+\", \"status\": \"(absent|failed)\"}]}");
    }

    @Test
    void librariesThatDoNotLoadComeWithACure() throws Exception {
        assertThat(Tool.DOCTOR.run(1, List.of("-Dio.netty.transport.noNative=true")))
                .containsPattern("failed +libraries .*io.netty.transport.noNative")
                .contains("Working fabrics: none");
    }

    /** Seccomp and gVisor refuse the socket, and SELinux the question. */
    @ParameterizedTest
    @ValueSource(strings = {"REFUSE_SOCKET", "REFUSE_SEND"})
    void aSandboxWithoutNetlinkIsNamed(String kind, @TempDir Path folder) throws Exception {
        Path source = Files.writeString(folder.resolve("sandbox.c"), """
                #include <errno.h>
                #include <sys/socket.h>
                #include <sys/syscall.h>
                #include <unistd.h>
                #ifdef REFUSE_SOCKET
                int socket(int family, int type, int protocol) {
                    if (family == AF_NETLINK) {
                        errno = EAFNOSUPPORT;
                        return -1;
                    }
                    return syscall(SYS_socket, family, type, protocol);
                }
                #else
                ssize_t send(int fd, const void *bytes, size_t length, int flags) {
                    int family = 0;
                    getsockopt(fd, SOL_SOCKET, SO_DOMAIN, &family, &(socklen_t) {sizeof family});
                    if (family == AF_NETLINK) {
                        errno = EACCES;
                        return -1;
                    }
                    return sendto(fd, bytes, length, flags, NULL, 0);
                }
                #endif
                """);
        Path library = folder.resolve("sandbox.so");
        Commands.run("cc", "-D" + kind, "-shared", "-fPIC", "-o", library.toString(), source.toString());
        assertThat(Tool.DOCTOR.runThrough(List.of("env", "LD_PRELOAD=" + library), 1, List.of()))
                .containsPattern("failed +shared_memory .*allow AF_NETLINK.*SELinux.*gVisor");
    }

    @Test
    void anotherSystemIsToldSoInValidJson() throws Exception {
        assertThat(Tool.DOCTOR.run(1, List.of("-Dos.name=Plan \"9\"\t"), "--json"))
                .contains("needs Linux, and this is Plan \\u00229\\u0022\\u0009.", "\"fabrics\": [],");
    }

    @Test
    void badPropertiesAreNamed() throws Exception {
        assertThat(Tool.DOCTOR.run(1, List.of("-Dio.nettysmc.rdmaPrefixes=nonsense")))
                .containsPattern("failed +properties .*nonsense");
        assertThat(Tool.DOCTOR.run(1, List.of("-Dio.nettysmc.rdmaServiceLevel=8")))
                .contains("from 0 to 7");
        assertThat(Tool.DOCTOR.run(1, List.of("-Dio.nettysmc.rdmaAckTimeout=14")))
                .contains("with its unit");
        assertThat(Tool.DOCTOR.run(1, List.of("-Dio.nettysmc.upgrade=nonsense")))
                .containsPattern("failed .*nonsense");
    }

    @Test
    void theSharedDirectoryIsTriedAndLeftEmpty(@TempDir Path folder) throws Exception {
        String flag = "-Dio.nettysmc.sharedDirectory= " + folder;
        assertThat(Tool.DOCTOR.run(0, List.of(flag + ' '))).containsPattern("ok +directory ");
        assertThat(folder).isEmptyDirectory();
        assertThat(Tool.DOCTOR.run(0, List.of(flag + "/missing")))
                .containsPattern("failed +directory .*does not exist");
    }

    @Test
    void twoEndsTestTheirPathAndTheListenerEnds() throws Exception {
        String address = freeAddress();
        Future<String> listener = listen(address, List.of());
        assertThat(Tool.DOCTOR.run(0, List.of(), "--peer", address, "--json"))
                .contains("\"fabrics\": [\"shared_memory\"]")
                .containsSubsequence(
                        "\"connect\"", "\"handshake\"", "\"sizes\"", "\"wrap\"", "\"latency\"", "\"rate\"");
        assertThat(await(listener)).contains("has ended");
    }

    @Test
    void aFailedHandshakeGivesTheReasonsOfBothEnds() throws Exception {
        String address = freeAddress();
        Future<String> listener = listen(address, List.of("-Dio.nettysmc.fabrics=rdma"));
        assertThat(Tool.DOCTOR.run(1, List.of(), "--peer", address))
                .containsPattern("failed +handshake .*NO_ANSWER.*The listener says: NO_FABRIC")
                .contains("Working fabrics: none");
        await(listener);
    }

    @Test
    void aPeerThatDoesNotListenIsNamed() throws Exception {
        assertThat(Tool.DOCTOR.run(1, List.of(), "--peer", freeAddress()))
                .containsPattern("failed +connect .*--listen");
    }

    private static String freeAddress() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return "127.0.0.1:" + socket.getLocalPort();
        }
    }

    /** The connections that wait for it to listen are no test, and do not end it. */
    private static Future<String> listen(String address, List<String> jvmOptions) {
        FutureTask<String> output = new FutureTask<>(() -> Tool.DOCTOR.run(0, jvmOptions, "--listen", address));
        new Thread(output).start();
        int port = Integer.parseInt(address.split(":")[1]);
        eventually(() -> assertThatCode(() -> new Socket(InetAddress.getLoopbackAddress(), port).close())
                .doesNotThrowAnyException());
        return output;
    }

    @Test
    void usageIsExplained() throws Exception {
        assertThat(Tool.DOCTOR.run(0, List.of(), "--help")).contains("--json", "--require");
        assertThat(Tool.DOCTOR.run(64, List.of(), "--require")).contains("needs shared_memory or rdma");
        assertThat(Tool.DOCTOR.run(64, List.of(), "--jsn")).contains("no option --jsn");
        assertThat(Tool.DOCTOR.run(64, List.of(), "--peer")).contains("needs a host");
        assertThat(Tool.DOCTOR.run(64, List.of(), "--peer", "127.0.0.1:http")).contains("HOST:PORT");
        assertThat(Tool.DOCTOR.run(64, List.of(), "--peer=127.0.0.1", "--require=rdma", "--require=shared_memory"))
                .contains("one fabric");
    }
}
