/** The SMC transport for Vert.x 5. */
@NullMarked
package io.nettysmc.vertx;

import org.jspecify.annotations.NullMarked;
