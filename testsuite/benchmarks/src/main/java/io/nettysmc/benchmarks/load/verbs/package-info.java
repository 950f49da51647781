/** The ceiling on RDMA: a write and a send for each message, by DiSNI's calls, with no Netty channel and no SMC. */
@NullMarked
package io.nettysmc.benchmarks.load.verbs;

import org.jspecify.annotations.NullMarked;
