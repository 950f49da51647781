/**
 * RDMA verbs, with no knowledge of SMC. This is the only package that imports DiSNI; {@code verbs.c} is its native
 * half.
 *
 * <p>Ask {@link io.nettysmc.engine.verbs.Verbs} first, find a port with {@link io.nettysmc.engine.verbs.Ports}, and
 * open its {@link io.nettysmc.engine.verbs.Device}. A device and all that it makes belong to one thread, unless a
 * method says otherwise. Close things in the reverse order of their making; closing twice does nothing. Posting and
 * polling allocate nothing.
 */
@NullMarked
package io.nettysmc.engine.verbs;

import org.jspecify.annotations.NullMarked;
