/** Meters for Micrometer, which the application must have on its class path to use this package. */
@NullMarked
package io.nettysmc.metrics;

import org.jspecify.annotations.NullMarked;
