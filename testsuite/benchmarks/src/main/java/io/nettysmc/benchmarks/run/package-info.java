/** Starts workers, warms them up, and measures them in turns. */
@NullMarked
package io.nettysmc.benchmarks.run;

import org.jspecify.annotations.NullMarked;
