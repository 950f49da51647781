/** A ceiling: two processes that spin on Aeron's IPC, with no Netty and no sleep. */
@NullMarked
package io.nettysmc.benchmarks.load.aeron;

import org.jspecify.annotations.NullMarked;
