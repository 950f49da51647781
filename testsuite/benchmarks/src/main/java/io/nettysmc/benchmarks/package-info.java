/**
 * The command line of the benchmarks. Each package uses only those before it: {@code load} makes traffic,
 * {@code worker} is the JVM at one end of it, {@code plan} lists workloads and targets, {@code run} drives the workers,
 * and {@code report} presents the results.
 */
@NullMarked
package io.nettysmc.benchmarks;

import org.jspecify.annotations.NullMarked;
