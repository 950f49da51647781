/** The ceiling: two processes that spin on shared memory, with no Netty, no checks on the peer and no sleep. */
@NullMarked
package io.nettysmc.benchmarks.load.ring;

import org.jspecify.annotations.NullMarked;
