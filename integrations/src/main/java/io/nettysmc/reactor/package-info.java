/** The SMC transport for Reactor Netty and Spring WebFlux. */
@NullMarked
package io.nettysmc.reactor;

import org.jspecify.annotations.NullMarked;
