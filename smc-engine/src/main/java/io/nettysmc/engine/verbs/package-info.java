/**
 * RDMA verbs, with no knowledge of SMC. This is the only package that imports DiSNI; {@code verbs.c} is its native
 * half.
 *
 * <p>The RDMA fabric comes in through {@link io.nettysmc.engine.verbs.Adapters}, and uses only interfaces, so that
 * tests can simulate a device. An endpoint belongs to one thread, unless a method says otherwise. Closing twice does
 * nothing. Posting and polling allocate nothing.
 */
@NullMarked
package io.nettysmc.engine.verbs;

import org.jspecify.annotations.NullMarked;
