/** The loads on Netty, as handlers or through gRPC. They are the same for every transport. */
@NullMarked
package io.nettysmc.benchmarks.load.netty;

import org.jspecify.annotations.NullMarked;
