/** Loads whose callers are threads that block: on the JDK's own sockets, and on stock systems. */
@NullMarked
package io.nettysmc.benchmarks.load.blocking;

import org.jspecify.annotations.NullMarked;
