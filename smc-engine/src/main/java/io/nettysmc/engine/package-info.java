/**
 * The facade on which a front end stands: a {@link io.nettysmc.engine.SmcLoop}, and non-blocking sockets on it. It
 * deals in descriptors, addresses and errno. Nothing in or below this package is an API: it may change in any release.
 */
@NullMarked
package io.nettysmc.engine;

import org.jspecify.annotations.NullMarked;
