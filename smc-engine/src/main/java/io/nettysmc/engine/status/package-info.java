/** What the engine reports: paths, the reasons for staying on TCP, and counters. */
@NullMarked
package io.nettysmc.engine.status;

import org.jspecify.annotations.NullMarked;
