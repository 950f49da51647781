/**
 * What Netty's testsuite lacks: random scripts whose outcome must equal epoll's, and cases that Netty's own transports
 * once got wrong. Each runs on every {@code Path}. See testsuite/README.md.
 */
package io.nettysmc.testsuite.differential;
