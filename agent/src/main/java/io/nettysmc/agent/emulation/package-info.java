/**
 * The application's sockets and epoll instances, over the engine. It knows neither Netty nor the JDK's internals.
 */
@NullMarked
package io.nettysmc.agent.emulation;

import org.jspecify.annotations.NullMarked;
