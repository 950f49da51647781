package io.nettysmc.testsuite.rdma;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.testsuite.support.Commands;
import io.nettysmc.testsuite.support.StandIn;
import io.nettysmc.testsupport.Needs;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The stand-in for libibverbs itself. Each run has a network namespace of its own, which leads nowhere. */
class StandInTest {
    /** Its arguments go to both ends. The server listens on all addresses, and the client reaches it by loopback. */
    private static final String PING_PONG = """
            set -e
            timeout 60 ibv_rc_pingpong "$@" &
            while kill -0 $! && [ -z "$(ss -Hltn)" ]; do sleep 0.01; done
            timeout 60 ibv_rc_pingpong "$@" 127.0.0.1
            wait $!
            stand-in-counts
            """;

    @BeforeAll
    static void build() throws Exception {
        StandIn.need();
    }

    private static String run(String... arguments) {
        return new String(
                Commands.run(Stream.concat(Stream.of(StandIn.RUN), Stream.of(arguments))
                        .toArray(String[]::new)),
                US_ASCII);
    }

    /** The cases are in {@code testsuite/stand-in/test}. */
    @Test
    void itFailsAsTheVerbsManualSays() {
        assertThat(run("stand-in-test").lines()).isNotEmpty().allMatch(line -> line.startsWith("ok "));
    }

    @ParameterizedTest(name = "{0} bytes, a delay of {1}, {2}")
    @CsvSource({"1, 0, --chk", "100000, 0, --chk", "4096, 0, --events", "4096, 200, --events"})
    void thePingPongOfRdmaCoreRunsOnIt(int size, String delay, String option) throws Exception {
        Needs.command("ibv_rc_pingpong is missing: install ibverbs-utils", "sh", "-c", "command -v ibv_rc_pingpong");

        String output = run(
                "--delay", delay, "sh", "-c", PING_PONG, "sh", "--gid-idx=0", "--iters=100", "--size=" + size, option);

        assertThat(output.lines())
                .filteredOn(line -> line.startsWith("100 iters"))
                .hasSize(2);
        assertThat(output)
                .doesNotContain("invalid data")
                .contains("queue_pairs=2 posts=200 sends=200 writes=0 ")
                .contains(" signalled=200 bytes=" + 200 * size + " rnr_naks=0 timeouts=0 failures=0");
    }
}
