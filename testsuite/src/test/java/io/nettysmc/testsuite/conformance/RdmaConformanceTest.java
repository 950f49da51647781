package io.nettysmc.testsuite.conformance;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;

/** Netty's suite on RDMA: in the stand-in's row if this JVM runs on that, and otherwise in Soft-RoCE's. */
@Tag("rdma")
@ExtendWith(LabTimeouts.class)
class RdmaConformanceTest extends NettySuite {}
