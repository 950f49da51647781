package io.nettysmc.engine.stream;

import io.nettysmc.engine.linux.Bytes;
import java.nio.ByteBuffer;

/** A socket's buffer in tests: bytes leave in the order in which they came. */
public final class ByteQueue {
    private ByteBuffer bytes = ByteBuffer.allocate(0);

    public int size() {
        return bytes.remaining();
    }

    public void add(ByteBuffer more) {
        bytes = ByteBuffer.allocate(size() + more.remaining())
                .put(bytes)
                .put(more)
                .flip();
    }

    /** Up to {@code limit} of the first bytes, which stay. */
    public ByteBuffer peek(int limit) {
        return bytes.slice(bytes.position(), Math.min(limit, size()));
    }

    public int peek(byte[] target) {
        return ByteBuffer.wrap(target).put(peek(target.length)).position();
    }

    public ByteBuffer take(int limit) {
        ByteBuffer front = peek(limit);
        bytes.position(bytes.position() + front.remaining());
        return front;
    }

    public int takeTo(long address, int limit) {
        return Bytes.at(address, limit).put(take(limit)).position();
    }
}
