package io.nettysmc.engine.status;

/**
 * What a connection's application has read and written, and how much of each went by TCP.
 *
 * @param numTransfers its reads and writes that moved bytes
 */
public record Traffic(long bytesRead, long bytesWritten, long tcpBytesRead, long tcpBytesWritten, long numTransfers) {}
