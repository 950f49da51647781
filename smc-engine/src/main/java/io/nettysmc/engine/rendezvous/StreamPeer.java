package io.nettysmc.engine.rendezvous;

import java.net.InetAddress;

/** A peer that has proven itself by its token. The TCP stream now carries control messages both ways. */
public record StreamPeer(InetAddress host) {}
