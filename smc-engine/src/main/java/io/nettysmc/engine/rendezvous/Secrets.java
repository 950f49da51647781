package io.nettysmc.engine.rendezvous;

import io.nettysmc.engine.linux.Disposal;
import io.nettysmc.engine.linux.Linux;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.zip.CRC32;

/**
 * The random numbers and the one hash that proofs rest on. The JDK's security classes are slow to start and belong to
 * the program, so only tokens use them, and only for the hash. Any thread.
 */
public final class Secrets {
    private static final AtomicBoolean PREPARED = new AtomicBoolean();

    private Secrets() {}

    /** Has the JDK start its providers off the loop, before the first {@link #hash} needs them. */
    static void prepareHash() {
        if (!PREPARED.getAndSet(true)) {
            Disposal.run(() -> hash());
        }
    }

    /** 128 bits that nobody can guess. */
    public static UUID random() throws IOException {
        return new UUID(Linux.random(), Linux.random());
    }

    /** The first 128 bits of the SHA-256 of {@code parts}. */
    public static UUID hash(UUID... parts) {
        ByteBuffer input = ByteBuffer.allocate(2 * Long.BYTES * parts.length);
        Arrays.stream(parts).forEach(part -> put(input, part));
        try {
            return get(ByteBuffer.wrap(MessageDigest.getInstance("SHA-256").digest(input.array())));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every Java platform has SHA-256", e);
        }
    }

    /** 64 bits that tell texts apart by accident, and not against a liar. */
    static long checksum(String text) {
        CRC32 crc = new CRC32();
        crc.update(text.getBytes(StandardCharsets.UTF_8));
        return crc.getValue() << Integer.SIZE | Integer.toUnsignedLong(text.hashCode());
    }

    static ByteBuffer put(ByteBuffer target, UUID number) {
        return target.putLong(number.getMostSignificantBits()).putLong(number.getLeastSignificantBits());
    }

    static UUID get(ByteBuffer source) {
        return new UUID(source.getLong(), source.getLong());
    }
}
