package io.nettysmc.engine.rendezvous;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.UUID;

/** The random numbers and the one hash that proofs rest on. */
public final class Secrets {
    private Secrets() {}

    /**
     * Has the JDK read its providers' settings and open its source of random numbers. Left to a moment when there is no
     * descriptor, that would break its security classes for the whole process.
     */
    public static void prepare() {
        sha256(random().toString().getBytes(StandardCharsets.US_ASCII));
    }

    public static UUID random() {
        return UUID.randomUUID();
    }

    /** The first 64 bits of the hash of {@code text}. */
    static long digest(String text) {
        return ByteBuffer.wrap(sha256(text.getBytes(StandardCharsets.UTF_8))).getLong();
    }

    public static byte[] sha256(byte[]... parts) {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            Arrays.stream(parts).forEach(digest::update);
            return digest.digest();
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every Java platform has SHA-256", e);
        }
    }
}
