/**
 * Sockets that any thread may use and wait for, alone or in a selector. Each belongs to one loop for as long as the
 * engine has it, and a call takes that loop's lock.
 *
 * <p>Each selector has a loop, and other sockets share one for each processor. Nobody holds a lock while asleep. The
 * first thread that waits on a loop <b>leads</b> it: it polls, spins and sleeps as a channel's loop does, so nothing
 * stands between a lone reader and its ring. Later ones <b>follow</b>: they spin by yielding to each other while that
 * pays, and then sleep until the leader wakes them. A virtual thread in a read or write follows, since it must keep no
 * carrier. If followers have no leader, or no thread has come for 100 ms, a thread {@code smc-agent-loop} leads. So an
 * idle connection still finishes its handshake, and written bytes still arrive.
 */
@NullMarked
package io.nettysmc.engine.shared;

import org.jspecify.annotations.NullMarked;
