/**
 * Echo and HTTP, as ordinary Netty programs. Only {@link io.nettysmc.examples.Transport} differs between SMC, epoll and
 * NIO.
 */
@NullMarked
package io.nettysmc.examples;

import org.jspecify.annotations.NullMarked;
