/**
 * Netty's own transport testsuite, unmodified, on every data path. See testsuite/README.md.
 *
 * <p>{@code NettySuite} lists the classes, {@code Row} the ways to run them, and {@code Exclusions} what cannot run
 * where. {@code Matrix} gives each class a {@code RowRun} for each row. That gives each test a {@code Harness}, has
 * {@code PathCheck} check the path that it took, and leaves {@code Results} for {@code ConformanceTable}.
 */
package io.nettysmc.testsuite.conformance;
