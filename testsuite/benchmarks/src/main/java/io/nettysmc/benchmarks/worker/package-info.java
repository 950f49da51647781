/** The JVM at one end of a benchmark, and the messages that control it. */
@NullMarked
package io.nettysmc.benchmarks.worker;

import org.jspecify.annotations.NullMarked;
