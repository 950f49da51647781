/** The workloads, who runs them, and the targets that SMC has to meet. */
@NullMarked
package io.nettysmc.benchmarks.plan;

import org.jspecify.annotations.NullMarked;
