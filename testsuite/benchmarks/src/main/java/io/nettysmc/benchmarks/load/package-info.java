/** What a client and a server do, whatever carries their bytes. */
@NullMarked
package io.nettysmc.benchmarks.load;

import org.jspecify.annotations.NullMarked;
