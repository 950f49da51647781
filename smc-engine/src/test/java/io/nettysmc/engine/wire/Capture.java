package io.nettysmc.engine.wire;

import io.nettysmc.engine.Addresses;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The messages that two Linux kernels exchanged, and the values that they stand for. */
final class Capture {
    static final InetAddress SERVER_GID = Addresses.of("10.99.0.1");
    static final InetAddress CLIENT_GID = Addresses.of("10.99.0.2");
    static final InetAddress IPV6_GID = Addresses.of("fd00:99::1");
    static final LinkEnd SERVER = new LinkEnd(SERVER_GID, 0x525400000001L, 0x11, 0xd9b6b5, 5);
    static final LinkEnd CLIENT = new LinkEnd(CLIENT_GID, 0x525400000002L, 0x11, 0x69831a, 5);
    static final long SERVER_RMB = 0xff147cd204340000L;
    static final long CLIENT_RMB = 0xff474ccb43f40000L;

    private Capture() {}

    /** The frames of one kind, by number. */
    static Map<Integer, byte[]> frames(String kind) throws IOException {
        Map<Integer, byte[]> frames = new TreeMap<>();
        try (InputStream in = Capture.class.getResourceAsStream("linux-6.12.txt")) {
            for (String line : new String(in.readAllBytes(), StandardCharsets.US_ASCII).split("\n")) {
                String[] words = line.split(" ");
                if (!line.startsWith("#") && words[1].equals(kind)) {
                    frames.put(Integer.valueOf(words[0]), HexFormat.of().parseHex(words[2]));
                }
            }
        }
        return frames;
    }

    /** A little-endian buffer full of ones, which shows any field that is skipped or follows the buffer's order. */
    static ByteBuffer dirtyBuffer(int size) {
        byte[] bytes = new byte[size];
        Arrays.fill(bytes, (byte) -1);
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Every message that differs from {@code message} in one byte. */
    static List<byte[]> mutations(byte[] message) {
        List<byte[]> mutations = new ArrayList<>();
        for (int i = 0; i < message.length; i++) {
            for (int change = 1; change < 256; change++) {
                byte[] mutation = message.clone();
                mutation[i] ^= (byte) change;
                mutations.add(mutation);
            }
        }
        return mutations;
    }

    /** A copy of {@code frame} with other bytes at {@code offset}. */
    static byte[] with(byte[] frame, int offset, byte... bytes) {
        return ByteBuffer.wrap(frame.clone()).put(offset, bytes).array();
    }
}
