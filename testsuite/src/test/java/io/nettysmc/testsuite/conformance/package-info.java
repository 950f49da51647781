/**
 * Netty's own transport testsuite, unmodified, on every data path. See docs/conformance.md.
 *
 * <p>{@code NettySuite} lists the classes, {@code Row} the ways to run them, and {@code Exclusions} what cannot run
 * where. {@code Matrix} joins the three, has a {@code Harness} check the path that each test took, and leaves
 * {@code Results} for {@code ConformanceTable}.
 */
package io.nettysmc.testsuite.conformance;
