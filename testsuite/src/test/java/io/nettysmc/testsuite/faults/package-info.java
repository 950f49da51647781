/**
 * Fails each allocation and each system call of the transport in turn. The product has no hooks for this: an agent
 * rewrites its classes, in a JVM of the test's own.
 */
package io.nettysmc.testsuite.faults;
