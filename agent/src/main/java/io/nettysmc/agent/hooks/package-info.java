/**
 * What the rewritten classes call, in the terms of their own native methods. Each public method of a class
 * named {@code *Hooks} is a hook: any thread calls it, its name is unique, and it takes only types of the JDK's API.
 */
@NullMarked
package io.nettysmc.agent.hooks;

import org.jspecify.annotations.NullMarked;
