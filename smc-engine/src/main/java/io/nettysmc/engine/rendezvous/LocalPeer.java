package io.nettysmc.engine.rendezvous;

import io.nettysmc.engine.linux.UnixSocket;

/** A process on this host that is proven to hold the other end, and a socket to it, which the receiver must close
 * unless it throws. */
public record LocalPeer(UnixSocket socket, UnixSocket.Credentials credentials) {}
