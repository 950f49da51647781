/** The engine's view of an event loop: descriptors, jobs, timers and polling, all on one thread. */
@NullMarked
package io.nettysmc.engine.loop;

import org.jspecify.annotations.NullMarked;
