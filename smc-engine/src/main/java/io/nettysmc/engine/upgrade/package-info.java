/** When a connection looks for a fabric, which ones in what order, and within what limits. */
@NullMarked
package io.nettysmc.engine.upgrade;

import org.jspecify.annotations.NullMarked;
