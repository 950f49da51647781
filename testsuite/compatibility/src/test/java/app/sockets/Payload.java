package app.sockets;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.Random;

/** The bytes of every stream. Each follows from its offset, so a reader can check it with no word from the writer. */
final class Payload {
    /** The most that one call may take. It is prime, so that the period shares no factor with any ring's size. */
    static final int PERIOD = 1_048_573;

    /** Two periods, so that no piece wraps. */
    static final byte[] BYTES = new byte[2 * PERIOD];

    static {
        new Random(1).nextBytes(BYTES);
        System.arraycopy(BYTES, 0, BYTES, PERIOD, PERIOD);
    }

    /** The same bytes. */
    static final FileChannel FILE = newFile();

    private static final ByteBuffer DIRECT =
            ByteBuffer.allocateDirect(BYTES.length).put(BYTES);

    static {
        try {
            FILE.write(ByteBuffer.wrap(BYTES));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Payload() {}

    static int indexOf(long offset) {
        return (int) (offset % PERIOD);
    }

    static ByteBuffer heap(long offset, int length) {
        return ByteBuffer.wrap(BYTES, indexOf(offset), length);
    }

    static ByteBuffer direct(long offset, int length) {
        return DIRECT.slice(indexOf(offset), length);
    }

    static void check(long offset, ByteBuffer bytes) {
        int mismatch = bytes.mismatch(heap(offset, bytes.remaining()));
        if (mismatch >= 0) {
            throw new AssertionError("The byte at offset " + (offset + mismatch) + " is wrong");
        }
    }

    /** An empty file that has no name. */
    static FileChannel newFile() {
        try {
            return FileChannel.open(
                    Files.createTempFile("payload", null),
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
