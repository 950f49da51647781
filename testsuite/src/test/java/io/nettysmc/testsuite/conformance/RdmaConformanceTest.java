package io.nettysmc.testsuite.conformance;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;

/** Netty's suite in the RDMA row. */
@Tag("rdma")
@ExtendWith(LabTimeouts.class)
class RdmaConformanceTest extends NettySuite {}
