package io.nettysmc.engine.linux;

import java.nio.ByteBuffer;

/** Native memory for tests, which the collector frees. */
public final class Bytes {
    public final ByteBuffer buffer;
    public final long address;

    public Bytes(int size) {
        buffer = ByteBuffer.allocateDirect(size);
        address = AddressSpace.addressOf(buffer);
    }

    /** The memory at an address that the engine has passed. */
    public static ByteBuffer at(long address, int length) {
        return length == 0
                ? ByteBuffer.allocate(0)
                : AddressSpace.windowOf(address).slice(AddressSpace.indexOf(address), length);
    }

    /** What a socket is asked to write. */
    public static ByteBuffer join(long prefix, int prefixLength, Gather data, long limit) {
        ByteBuffer all = ByteBuffer.allocate(prefixLength + (int) Math.min(limit, data.bytes()));
        all.put(at(prefix, prefixLength));
        for (int i = 0; all.hasRemaining(); i++) {
            all.put(at(data.address(i), Math.min(all.remaining(), data.length(i))));
        }
        return all.flip();
    }

    public Bytes put(byte[] content) {
        buffer.put(0, content);
        return this;
    }

    public byte[] first(int length) {
        byte[] content = new byte[Math.max(0, length)];
        buffer.get(0, content);
        return content;
    }
}
