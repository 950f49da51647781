package io.nettysmc.engine.rdma;

import io.netty.util.NetUtil;
import java.net.InetAddress;

/** A range of IP addresses. */
public record Prefix(InetAddress network, int length) {
    /** Reads {@code address/length}, or throws {@link IllegalArgumentException}. */
    public static Prefix parse(String text) {
        String[] parts = text.strip().split("/", -1);
        InetAddress network = parts.length == 2 ? NetUtil.createInetAddressFromIpAddressString(parts[0]) : null;
        int length = network != null && parts[1].matches("\\d{1,3}") ? Integer.parseInt(parts[1]) : -1;
        if (network == null || length < 0 || length > network.getAddress().length * Byte.SIZE) {
            throw new IllegalArgumentException(
                    "rdmaPrefixes: " + text + " (expected: address/length, such as 10.1.0.0/16 or fd00::/48)");
        }
        return new Prefix(network, length);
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
}
