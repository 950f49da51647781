/** The internals of the SMC transport. Nothing in or below this package is an API: it may change in any release. */
@NullMarked
package io.nettysmc.engine;

import org.jspecify.annotations.NullMarked;
