/** Runs the examples side by side over SMC and epoll, in two processes. */
@NullMarked
package io.nettysmc.examples.demo;

import org.jspecify.annotations.NullMarked;
