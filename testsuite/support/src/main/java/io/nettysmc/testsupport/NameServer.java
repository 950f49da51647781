package io.nettysmc.testsupport;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.DatagramChannel;
import java.util.HexFormat;

/** A DNS server on loopback that answers each query for an IPv4 address with 127.0.0.1, and any other with nothing. */
public final class NameServer implements AutoCloseable {
    /** A name that nothing else resolves. */
    public static final String HOST = "echo.test";

    private static final int HEADER = 12;
    private static final short TYPE_A = 1;
    private static final short RESPONSE_FLAGS = (short) 0x8180;

    /** The question's name, type A, class IN, a minute to live, and the four bytes of the address. */
    private static final byte[] ANSWER =
            HexFormat.of().parseHex("c00c" + "0001" + "0001" + "0000003c" + "00047f000001");

    private final DatagramChannel socket =
            DatagramChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));

    /** Starts to serve, on a free port. */
    public NameServer() throws IOException {
        new Thread(this::serve, "name-server").start();
    }

    /** Where it listens. */
    public InetSocketAddress address() {
        return (InetSocketAddress) socket.socket().getLocalSocketAddress();
    }

    private void serve() {
        try {
            while (true) {
                ByteBuffer message = ByteBuffer.allocate(512);
                SocketAddress client = socket.receive(message);
                socket.send(answer(message), client);
            }
        } catch (ClosedChannelException closed) {
            // The test is over.
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Turns a query into its response, in place. */
    private static ByteBuffer answer(ByteBuffer message) {
        message.position(HEADER);
        for (int label; (label = message.get()) != 0; ) {
            message.position(message.position() + label);
        }
        boolean known = message.getShort() == TYPE_A;
        message.getShort();
        if (known) {
            message.put(ANSWER);
        }
        return message.putShort(2, RESPONSE_FLAGS)
                .putShort(6, (short) (known ? 1 : 0))
                .putInt(8, 0)
                .flip();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
