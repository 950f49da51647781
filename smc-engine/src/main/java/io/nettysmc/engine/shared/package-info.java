/**
 * Sockets that any thread may use and wait for, alone or in a selector. Each belongs to one loop for as long as the
 * engine has it, and a call takes that loop's lock.
 */
@NullMarked
package io.nettysmc.engine.shared;

import org.jspecify.annotations.NullMarked;
