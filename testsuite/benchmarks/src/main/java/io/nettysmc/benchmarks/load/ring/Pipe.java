package io.nettysmc.benchmarks.load.ring;

import java.nio.ByteBuffer;

/**
 * One end of one direction, for messages of one size. As with a socket, each message is copied in, made visible by
 * itself, and copied out. Both calls spin until they can proceed.
 */
interface Pipe {
    void send(ByteBuffer message);

    void receive(ByteBuffer message);
}
