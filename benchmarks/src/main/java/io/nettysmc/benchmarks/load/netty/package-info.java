/** The loads as Netty handlers. They are the same for every transport, and run on one event loop. */
@NullMarked
package io.nettysmc.benchmarks.load.netty;

import org.jspecify.annotations.NullMarked;
