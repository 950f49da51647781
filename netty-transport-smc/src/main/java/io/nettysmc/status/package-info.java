/** The command that shows and steers a running service. */
@NullMarked
package io.nettysmc.status;

import org.jspecify.annotations.NullMarked;
