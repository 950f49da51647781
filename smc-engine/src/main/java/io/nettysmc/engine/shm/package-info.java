/**
 * The shared-memory fabric, after SMC-D. Each connection has one sealed file that holds both its rings. A <b>link</b>
 * joins two loops, and tells each which of its connections have news, and when to wake.
 */
@NullMarked
package io.nettysmc.engine.shm;

import org.jspecify.annotations.NullMarked;
