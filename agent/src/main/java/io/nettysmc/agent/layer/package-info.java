/** Makes a module of the rest of the agent. It loads before that module exists, and so lies outside it. */
@NullMarked
package io.nettysmc.agent.layer;

import org.jspecify.annotations.NullMarked;
