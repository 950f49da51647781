/** Tells BlockHound, where an application has it, which of the transport's blocking calls are intended. */
@NullMarked
package io.nettysmc.blockhound;

import org.jspecify.annotations.NullMarked;
