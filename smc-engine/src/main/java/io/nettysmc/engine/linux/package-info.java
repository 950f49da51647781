/** Linux, as the engine needs it: system calls, mapped memory and the loading of native code. */
@NullMarked
package io.nettysmc.engine.linux;

import org.jspecify.annotations.NullMarked;
