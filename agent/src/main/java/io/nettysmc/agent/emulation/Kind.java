package io.nettysmc.agent.emulation;

/** What a socket belongs to, which says how its calls block. */
public enum Kind {
    /** Its reads and writes block unless it is told otherwise. */
    CHANNEL,
    /** As a channel, but its writes wait even when the descriptor does not. */
    SOCKET,
    /** It never blocks, and must first be seen to join an epoll instance that has its hooks. */
    NETTY
}
