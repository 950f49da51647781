/**
 * A second front end on the engine: it gives a program that knows nothing of SMC a socket and an epoll wait that behave
 * as the kernel's do. {@code rewrite} diverts calls to {@code hooks}, which translate them for {@code emulation}.
 */
@NullMarked
package io.nettysmc.agent;

import org.jspecify.annotations.NullMarked;
