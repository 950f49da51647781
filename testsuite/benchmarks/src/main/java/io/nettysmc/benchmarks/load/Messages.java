package io.nettysmc.benchmarks.load;

import java.util.Arrays;

/** The bytes that loads send. A server that needs to know where a round ends finds it in the very last byte. */
public final class Messages {
    /** The last byte of a round's last message, and no other byte. */
    public static final byte END = '.';

    private Messages() {}

    public static byte[] ordinary(int size) {
        byte[] bytes = new byte[size];
        Arrays.fill(bytes, (byte) 'x');
        return bytes;
    }

    public static byte[] last(int size) {
        byte[] bytes = ordinary(size);
        bytes[size - 1] = END;
        return bytes;
    }

    /** Fails unless the server of a stream has counted what the client sent. */
    public static void checkReceipt(long sent, long received) {
        if (sent != received) {
            throw new IllegalStateException("Sent " + sent + " bytes, but the server received " + received);
        }
    }
}
