/** Results as a table, JSON and a chart. */
@NullMarked
package io.nettysmc.benchmarks.report;

import org.jspecify.annotations.NullMarked;
