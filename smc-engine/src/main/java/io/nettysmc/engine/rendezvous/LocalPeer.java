package io.nettysmc.engine.rendezvous;

import io.nettysmc.engine.linux.UnixSocket;

/** The process that holds the other end, and a socket to it, which the receiver must close unless it throws. */
public record LocalPeer(UnixSocket socket, PeerProcess process) {}
