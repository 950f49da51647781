/**
 * What the rewritten classes call, in the terms of their own native methods. All are called by any thread.
 */
@NullMarked
package io.nettysmc.agent.hooks;

import org.jspecify.annotations.NullMarked;
