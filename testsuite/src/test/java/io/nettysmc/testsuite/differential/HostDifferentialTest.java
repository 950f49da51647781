package io.nettysmc.testsuite.differential;

import org.junit.jupiter.api.Nested;

/** The cases on the paths that need no device. */
class HostDifferentialTest {
    @Nested
    class Scripts extends ScriptCases {}

    @Nested
    class Transfers extends TransferCases {}

    @Nested
    class Regressions extends RegressionCases {}

    @Nested
    class GroupShutdown extends GroupShutdownCases {}
}
