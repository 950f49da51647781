/** What the engine reports: paths, the reasons for staying on TCP, counters, and its log. */
@NullMarked
package io.nettysmc.engine.status;

import org.jspecify.annotations.NullMarked;
