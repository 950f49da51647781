package io.nettysmc.testsuite.differential;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

/** The cases on RDMA. */
@Tag("rdma")
class RdmaDifferentialTest {
    @Nested
    class Scripts extends ScriptCases {}

    @Nested
    class Transfers extends TransferCases {}

    @Nested
    class Regressions extends RegressionCases {}

    @Nested
    class GroupShutdown extends GroupShutdownCases {}
}
