/**
 * Puts the hooks into the JDK's classes and into each copy of Netty, and checks that none is missing.
 */
@NullMarked
package io.nettysmc.agent.rewrite;

import org.jspecify.annotations.NullMarked;
