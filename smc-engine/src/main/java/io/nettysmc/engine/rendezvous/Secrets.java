package io.nettysmc.engine.rendezvous;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.UUID;

/** The random numbers and the one hash that proofs rest on. */
public final class Secrets {
    private Secrets() {}

    /** The first call may read a file. */
    public static UUID random() {
        return UUID.randomUUID();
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
