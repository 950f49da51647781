/**
 * A second front end on the engine: it gives a program that knows nothing of SMC a socket and an epoll wait that behave
 * as the kernel's do. {@code rewrite} diverts calls to {@code hooks}, which translate them for {@code emulation}.
 *
 * <p>One call that bypassed the agent would corrupt a stream, so it takes no socket until it has checked every place
 * that it must hook. After a later fault, a socket that it has not adopted stays on TCP, and an adopted one is reset.
 *
 * <p>The JVM stays the program's:
 *
 * <ul>
 *   <li>Before {@code main}, the agent only places its hooks. It starts none of the security providers, logging, URL
 *       handlers, time zone, common pool and JMX. Only a proof by tokens starts the providers, for a hash.
 *   <li>All but {@code Premain} is a module with a class loader of its own, read once from the jar. Only that module
 *       gets native access and the JDK's internals.
 *   <li>Its threads are daemons in the root group. They inherit no class loader, priority or thread-local value, and
 *       their exceptions never reach the program's default handler.
 *   <li>A thread writes its lines to descriptor 2, so a closed or full standard error holds up no connection.
 *   <li>At exit it acts after the program's shutdown hooks, and leaves the exit status alone.
 * </ul>
 */
@NullMarked
package io.nettysmc.agent;

import org.jspecify.annotations.NullMarked;
