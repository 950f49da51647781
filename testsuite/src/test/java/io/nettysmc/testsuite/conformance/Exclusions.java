package io.nettysmc.testsuite.conformance;

import static io.nettysmc.testsuite.conformance.Row.NIO_CLIENT;
import static io.nettysmc.testsuite.conformance.Row.RDMA;
import static io.nettysmc.testsuite.conformance.Row.SHARED_MEMORY;

import java.util.List;
import java.util.Optional;

/** The methods that cannot run in a row. All but one run in some other row. */
final class Exclusions {
    /** A method, as {@code Class.method} of {@link NettySuite}, in one row. */
    private record Exclusion(String method, Row row, String reason) {}

    private static final String PLAIN_PEER = "The test makes its own plain TCP server, which REQUIRED refuses.";
    private static final String LATE_ACCEPT =
            "The connect must finish before the server accepts, but REQUIRED waits for the accepted channel.";
    private static final String NOT_FOR_NIO = "The test returns at once if the client is NIO.";
    private static final String LOOPBACK = "The test binds to loopback, which no RDMA port serves.";

    private static final String RENEGOTIATION = "SslClientRenegotiate.testSslRenegotiationRejected";

    private static final List<Exclusion> ALL = List.of(
            new Exclusion("ShutdownOutputBySelf.testShutdownOutput", SHARED_MEMORY, PLAIN_PEER),
            new Exclusion("ShutdownOutputBySelf.testShutdownOutput", RDMA, PLAIN_PEER),
            new Exclusion("ShutdownOutputBySelf.testShutdownOutputAfterClosed", SHARED_MEMORY, PLAIN_PEER),
            new Exclusion("ShutdownOutputBySelf.testShutdownOutputAfterClosed", RDMA, PLAIN_PEER),
            new Exclusion("ShutdownOutputBySelf.testShutdownOutputSoLingerNoAssertError", SHARED_MEMORY, PLAIN_PEER),
            new Exclusion("ShutdownOutputBySelf.testShutdownOutputSoLingerNoAssertError", RDMA, PLAIN_PEER),
            new Exclusion("ShutdownOutputBySelf.testShutdownSoLingerNoAssertError", SHARED_MEMORY, PLAIN_PEER),
            new Exclusion("ShutdownOutputBySelf.testShutdownSoLingerNoAssertError", RDMA, PLAIN_PEER),
            new Exclusion("ChannelEof.readAllPendingOnEOF", SHARED_MEMORY, PLAIN_PEER),
            new Exclusion("ChannelEof.readAllPendingOnEOF", RDMA, PLAIN_PEER),
            new Exclusion("ChannelEof.readAllPendingOnEOFBeforeConnectComplete", SHARED_MEMORY, PLAIN_PEER),
            new Exclusion("ChannelEof.readAllPendingOnEOFBeforeConnectComplete", RDMA, PLAIN_PEER),
            new Exclusion("NotYetConnected.readMustBePendingUntilChannelIsActive", SHARED_MEMORY, PLAIN_PEER),
            new Exclusion("NotYetConnected.readMustBePendingUntilChannelIsActive", RDMA, PLAIN_PEER),
            new Exclusion("DataReadInitialState.testAutoReadOffNoDataReadUntilReadCalled", SHARED_MEMORY, LATE_ACCEPT),
            new Exclusion("DataReadInitialState.testAutoReadOffNoDataReadUntilReadCalled", RDMA, LATE_ACCEPT),
            new Exclusion("HalfClosed.testAllDataReadEventTriggeredAfterHalfClosure", NIO_CLIENT, NOT_FOR_NIO),
            new Exclusion("MultipleConnect.testMultipleConnect", RDMA, LOOPBACK));

    private Exclusions() {}

    static Optional<String> reason(String method, Row row) {
        if (method.equals(RENEGOTIATION)) {
            return Optional.of("BoringSSL, which netty-tcnative bundles, cannot renegotiate.");
        }
        Row listed = row == Row.STAND_IN ? RDMA : row;
        return ALL.stream()
                .filter(exclusion -> exclusion.row == listed && exclusion.method.equals(method))
                .map(Exclusion::reason)
                .findAny();
    }

    /** Whether {@code method} makes a peer of its own, with which no row can leave TCP. */
    static boolean hasPlainPeer(String method) {
        return reason(method, SHARED_MEMORY).filter(PLAIN_PEER::equals).isPresent();
    }
}
