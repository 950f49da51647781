/** Tells BlockHound, where an application has it, which calls of the transport are meant. */
@NullMarked
package io.nettysmc.blockhound;

import org.jspecify.annotations.NullMarked;
