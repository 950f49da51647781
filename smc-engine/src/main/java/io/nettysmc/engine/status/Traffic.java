package io.nettysmc.engine.status;

/** A connection's byte counts: what the application has read and written, and how much of each went by TCP. */
public record Traffic(long bytesRead, long bytesWritten, long tcpBytesRead, long tcpBytesWritten) {}
