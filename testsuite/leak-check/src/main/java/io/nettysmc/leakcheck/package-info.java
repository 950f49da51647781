/** Turns Netty's leak reports, which are only log lines, into test failures. Being on the class path is enough. */
@NullMarked
package io.nettysmc.leakcheck;

import org.jspecify.annotations.NullMarked;
