/** Results as tables, JSON and charts. */
@NullMarked
package io.nettysmc.benchmarks.report;

import org.jspecify.annotations.NullMarked;
