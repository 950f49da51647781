package io.nettysmc.engine.wire;

/**
 * A connection's receive ring (RMBE), as its owner announces it.
 *
 * @param size a power of two from 16 KiB to 512 MiB
 * @param token what the peer puts in every CDC of this connection; never 0
 */
public record RingElement(int rkey, long address, int size, int token) {}
