/**
 * RDMA verbs, with no knowledge of SMC. This is the only package that imports DiSNI; {@code verbs.c} is its native
 * half.
 *
 * <p>The RDMA fabric comes in through {@link io.nettysmc.engine.verbs.Adapters}. Beneath that, {@code Verbs} says
 * whether RDMA can work, {@code Ports} finds a port, and {@code Device} opens its adapter. A device and all that it
 * makes belong to one thread, unless a method says otherwise. Close things in the reverse order of their making;
 * closing twice does nothing. Posting and polling allocate nothing.
 */
@NullMarked
package io.nettysmc.engine.verbs;

import org.jspecify.annotations.NullMarked;
