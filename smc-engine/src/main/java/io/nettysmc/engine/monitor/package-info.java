/** What an operator sees and steers in a running process: the report, its socket, its MXBean and the command. */
@NullMarked
package io.nettysmc.engine.monitor;

import org.jspecify.annotations.NullMarked;
