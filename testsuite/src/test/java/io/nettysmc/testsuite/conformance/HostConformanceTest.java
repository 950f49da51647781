package io.nettysmc.testsuite.conformance;

/** Netty's suite in the rows that need no device. */
class HostConformanceTest extends NettySuite {}
