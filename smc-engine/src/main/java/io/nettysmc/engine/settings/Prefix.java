package io.nettysmc.engine.settings;

import java.net.InetAddress;
import java.net.UnknownHostException;
import org.jspecify.annotations.Nullable;

/** A range of IP addresses. */
public record Prefix(InetAddress network, int length) {
    /** Reads {@code address/length}, or throws {@link IllegalArgumentException}. */
    public static Prefix parse(String text) {
        String[] parts = text.strip().split("/", -1);
        InetAddress network = parts.length == 2 ? parseAddress(parts[0]) : null;
        int length = network != null && parts[1].matches("\\d{1,3}") ? Integer.parseInt(parts[1]) : -1;
        if (network == null || length < 0 || length > network.getAddress().length * Byte.SIZE) {
            throw new IllegalArgumentException(
                    "rdmaPrefixes: " + text + " (expected: address/length, such as 10.1.0.0/16 or fd00::/48)");
        }
        return new Prefix(network, length);
    }

    /** As {@link #parse}, but an address alone stands for itself. */
    static Prefix parseWithOptionalLength(String text) {
        InetAddress address = parseAddress(text.strip());
        return address == null ? parse(text) : new Prefix(address, address.getAddress().length * Byte.SIZE);
    }

    /** Only a literal is valid in brackets, so the JDK looks no name up. It gives a mapped address as IPv4. */
    private static @Nullable InetAddress parseAddress(String text) {
        String literal = text.replaceAll("^\\[(.*)]$", "$1");
        if (literal.indexOf(':') < 0 && literal.indexOf('.') < 0) {
            return null;
        }
        try {
            return InetAddress.getByName((literal.indexOf(':') < 0 ? "[::ffff:" : "[") + literal + ']');
        } catch (UnknownHostException e) {
            return null;
        }
    }

    boolean contains(InetAddress address) {
        byte[] ours = network.getAddress();
        byte[] theirs = address.getAddress();
        if (ours.length != theirs.length) {
            return false;
        }
        for (int bit = 0; bit < length; bit++) {
            if (((ours[bit / Byte.SIZE] ^ theirs[bit / Byte.SIZE]) & (0x80 >>> (bit % Byte.SIZE))) != 0) {
                return false;
            }
        }
        return true;
    }

    @Override
    public String toString() {
        return network.getHostAddress() + '/' + length;
    }
}
