package io.nettysmc.testsuite.doctor;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.engine.verbs.Verbs;
import io.nettysmc.testsuite.support.OnSoftwareDevices;
import io.nettysmc.testsuite.support.Profiles;
import io.nettysmc.testsuite.support.Tool;
import io.nettysmc.testsuite.support.Unplugged;
import io.nettysmc.testsupport.FullOnly;
import io.nettysmc.testsupport.Launchers;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The findings that need a device. */
@Tag("rdma")
@FullOnly
class RdmaDoctorTest {
    private static final List<String> EXPORT = List.of("--add-exports=java.base/sun.nio.ch=ALL-UNNAMED");

    @Test
    void bothFabricsWork() throws Exception {
        assertThat(Tool.DOCTOR.run(0, EXPORT, "--require", "rdma", "--require", "shared_memory"))
                .containsPattern("ok +shared_memory .* intact")
                .containsPattern((Verbs.memlockLimit() == Long.MAX_VALUE ? "ok" : "warning") + " +memlock")
                .containsPattern("ok +port .* GID .* MTU")
                .containsPattern("ok +rdma .* intact")
                .endsWith("Working fabrics: shared_memory, rdma\n")
                .doesNotContain("failed");
    }

    @Test
    void rdmaThatWorksButIsNotNamedGetsItsSetting() throws Exception {
        assertThat(Tool.DOCTOR.run(0, EXPORT)).containsPattern("warning +fabrics .*-Dio.nettysmc.fabrics=");

        List<String> named = new ArrayList<>(EXPORT);
        named.add("-Dio.nettysmc.fabrics=shared_memory,rdma");
        assertThat(Tool.DOCTOR.run(0, named)).containsPattern("ok +rdma").doesNotContainPattern("warning +fabrics");
    }

    @Test
    void theMissingFlagIsNamed() throws Exception {
        assertThat(Tool.DOCTOR.run(1, List.of(), "--require", "rdma")).containsPattern("failed +verbs .*--add-exports");
    }

    @Test
    @Tag("kernel")
    void tooLittleLockableMemoryIsNamed() throws Exception {
        List<String> launcher = Launchers.withLockableBytes(64 * KIB);
        assertThat(Tool.DOCTOR.runThrough(launcher, 1, EXPORT, "--require", "rdma"))
                .containsPattern("warning +memlock .* 64 KiB.* ulimit -l")
                .containsPattern("failed +rdma .*MEMLOCK_LIMIT.* ulimit -l")
                .doesNotContainPattern("failed +rdma .*PEER_")
                .contains("Working fabrics: shared_memory\n");
    }

    @Test
    @EnabledIfEnvironmentVariable(named = "LAB_ROLE", matches = "single", disabledReason = "It takes a port down")
    void aPortThatIsDownIsNamedAndTheOtherStillWorks() throws Exception {
        try (Unplugged port = new Unplugged()) {
            assertThat(Tool.DOCTOR.run(0, EXPORT, "--require", "rdma"))
                    .containsPattern("warning +port +rxe1.* GID " + Unplugged.ADDRESS + "/24 is down. Check its cable")
                    .containsPattern("ok +port +rxe0")
                    .doesNotContain("echo at " + Unplugged.ADDRESS);
        }
    }

    /** As in a container that has the devices, but a network of its own. */
    @Test
    @OnSoftwareDevices
    void aNamespaceWithoutAPortIsNamed() throws Exception {
        List<String> launcher = List.of("unshare", "--net", "sh", "-c", "ip link set lo up && exec \"$@\"", "sh");
        assertThat(Tool.DOCTOR.runThrough(launcher, 1, EXPORT, "--require", "rdma"))
                .containsPattern("failed +port .* no RoCE v2 address in this network namespace")
                .contains("Working fabrics: shared_memory\n");
    }

    @ParameterizedTest
    @CsvSource({"infiniband, no IPoIB interface", "iwarp, runs iWARP", "efa, as EFA"})
    @OnSoftwareDevices
    void anAdapterOfAnotherKindIsNamed(String profile, String words, @TempDir Path folder) throws Exception {
        assertThat(Tool.DOCTOR.runThrough(
                        Profiles.launcher(profile, folder.resolve("log")), 1, EXPORT, "--require", "rdma"))
                .containsPattern("failed +port .*(rxe|standin)0 [^.]*" + words)
                .doesNotContain("rdmaPort");
    }
}
