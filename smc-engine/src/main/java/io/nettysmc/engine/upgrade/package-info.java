/** When a connection looks for a fabric, which one, and within what limits. The fabrics do the negotiating. */
@NullMarked
package io.nettysmc.engine.upgrade;

import org.jspecify.annotations.NullMarked;
