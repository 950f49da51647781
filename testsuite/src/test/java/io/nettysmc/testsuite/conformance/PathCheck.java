package io.nettysmc.testsuite.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.ConnectTimeoutException;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.Fallback;
import io.nettysmc.channel.FallbackReason;
import io.nettysmc.channel.SmcChannelSnapshot;
import io.nettysmc.channel.UpgradeMode;
import java.util.List;
import java.util.Set;

/** Every test of the suite would pass on TCP. This fails one whose channels did not take the path of its row. */
final class PathCheck {
    /** The tests in which no channel of ours need become active. */
    private static final Set<String> UNCONNECTED = Set.of(
            "CloseForcibly.testCloseForcibly",
            "ConnectionAttempt.testConnectCancellation",
            "ConnectionAttempt.testConnectRefused",
            "ConnectionAttempt.testConnectRefusedHalfClosure",
            "ConnectionAttempt.testConnectTimeout",
            "NotYetConnected.testShutdownNotYetConnected",
            "WriteBeforeRegistered.testWriteBeforeConnect");

    /** The tests whose connections last too long to end before the handover, however loaded the machine. */
    private static final Set<String> LONG_LIVED = Set.of("ConditionalWritability", "TrafficShaping");

    /** The exception among them: it shapes nothing, and is over after three messages. */
    private static final String UNSHAPED = "TrafficShaping.testNoTrafficShapping";

    /** The reasons that a short connection may have for being on TCP under AUTO. */
    private static final Set<FallbackReason> TOO_SHORT =
            Set.of(FallbackReason.NOT_YET, FallbackReason.PEER_CLOSED, FallbackReason.RINGS_RELEASED);

    private PathCheck() {}

    /** Checks the channels of {@code method}, once they are closed. */
    static void verify(Row row, String method, Harness harness) {
        List<Witness> witnesses = harness.witnesses();
        List<Witness> active = active(witnesses);
        if (row == Row.NIO_CLIENT) {
            // A test that closes as soon as it has connected may be over before the listener accepts.
            assertThat(harness.hasListened()).as("our listener was used").isTrue();
        } else if (UNCONNECTED.contains(method)) {
            assertThat(witnesses).as("our channels").isNotEmpty();
        } else {
            assertThat(active).as("our channels that became active").isNotEmpty();
        }
        if (method.equals("ConnectionAttempt.testConnectTimeout")) {
            // The test itself accepts any outcome.
            assertThat(witnesses)
                    .allSatisfy(each -> assertThat(each.connect.cause()).isInstanceOf(ConnectTimeoutException.class));
        }
        for (Witness witness : active) {
            if (row.mode == UpgradeMode.REQUIRED) {
                verifyFabricOnly(row, witness);
            } else if (row.path == DataPath.TCP) {
                verifyTcpOnly(witness);
            } else {
                verifyHandover(row, method, witness);
            }
        }
    }

    static List<Witness> active(List<Witness> witnesses) {
        return witnesses.stream().filter(each -> each.firstPath != null).toList();
    }

    private static void verifyFabricOnly(Row row, Witness witness) {
        SmcChannelSnapshot end = witness.channel.snapshot();
        assertThat(witness.firstPath).as("the first path of %s", witness).isEqualTo(row.path);
        assertThat(end.tcpBytesRead() + end.tcpBytesWritten())
                .as("the TCP bytes of %s", witness)
                .isZero();
    }

    private static void verifyTcpOnly(Witness witness) {
        SmcChannelSnapshot end = witness.channel.snapshot();
        assertThat(witness.bestPath).as("the path of %s", witness).isEqualTo(DataPath.TCP);
        assertThat(end.tcpBytesRead() + end.tcpBytesWritten())
                .as("the TCP bytes of %s", witness)
                .isEqualTo(end.bytesRead() + end.bytesWritten());
    }

    private static void verifyHandover(Row row, String method, Witness witness) {
        Fallback fallback = witness.channel.fallback();
        boolean longLived = LONG_LIVED.contains(method.substring(0, method.indexOf('.'))) && !method.equals(UNSHAPED);
        if (longLived || witness.bestPath != DataPath.TCP) {
            assertThat(witness.bestPath).as("the path of %s", witness).isEqualTo(row.path);
        } else if (fallback != null && !Exclusions.hasPlainPeer(method)) {
            assertThat(fallback.reason())
                    .as("why %s stayed on TCP: %s", witness, fallback)
                    .isIn(TOO_SHORT);
        }
    }
}
