package io.nettysmc.engine.rendezvous;

import io.nettysmc.engine.linux.SocketFile;
import io.nettysmc.engine.linux.TcpInfo;
import io.nettysmc.engine.status.Refusal;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.UUID;

/** A message of a {@link Meeting}, big-endian: the version (1), whose place never changes, the type (1), and fields. */
sealed interface MeetingMessage {
    int MAX_SIZE = 2 + TokenDatagram.SIZE;
    byte VERSION = 2;

    /** Writes the type and the fields. */
    void writeTo(ByteBuffer target);

    /**
     * Each end's first message.
     *
     * @param nonce a random number for this meeting
     * @param file the socket at which the sender listened or connected
     * @param server the digest of the server's address, as the sender sees it
     */
    record Hello(boolean client, UUID nonce, SocketFile.Id file, long server) implements MeetingMessage {
        static final byte TYPE = 1;

        @Override
        public void writeTo(ByteBuffer target) {
            TokenDatagram.put(target.put(TYPE).put((byte) (client ? 1 : 0)), nonce);
            target.putLong(file.device()).putLong(file.inode()).putLong(server);
        }
    }

    /** The counts of the sender's TCP socket, which is established. */
    record Counts(TcpInfo tcp) implements MeetingMessage {
        static final byte TYPE = 2;

        @Override
        public void writeTo(ByteBuffer target) {
            target.put(TYPE).putLong(tcp.sent()).putLong(tcp.acknowledged()).putLong(tcp.received());
        }
    }

    /** A step of the {@link TokenExchange}. */
    record Token(TokenDatagram datagram) implements MeetingMessage {
        static final byte TYPE = 3;

        @Override
        public void writeTo(ByteBuffer target) {
            datagram.encode(target.put(TYPE));
        }
    }

    /** The sender has seen the receiver's proof. Its further messages are the fabric's. */
    record Done() implements MeetingMessage {
        static final byte TYPE = 4;

        @Override
        public void writeTo(ByteBuffer target) {
            target.put(TYPE);
        }
    }

    default byte[] encode() {
        ByteBuffer bytes = ByteBuffer.allocate(MAX_SIZE).put(VERSION);
        writeTo(bytes);
        return Arrays.copyOf(bytes.array(), bytes.position());
    }

    static MeetingMessage decode(ByteBuffer source) throws Refusal {
        int version = Byte.toUnsignedInt(source.get());
        if (version != VERSION) {
            throw Refusal.versionMismatch("the shared directory's protocol", version, VERSION);
        }
        try {
            return decodeFields(source);
        } catch (BufferUnderflowException e) {
            throw malformed();
        }
    }

    private static MeetingMessage decodeFields(ByteBuffer source) throws Refusal {
        return switch (source.get()) {
            case Hello.TYPE ->
                new Hello(
                        source.get() != 0,
                        new UUID(source.getLong(), source.getLong()),
                        new SocketFile.Id(source.getLong(), source.getLong()),
                        source.getLong());
            case Counts.TYPE -> new Counts(new TcpInfo(true, source.getLong(), source.getLong(), source.getLong()));
            case Token.TYPE -> {
                TokenDatagram datagram = TokenDatagram.decode(source);
                if (datagram == null) {
                    throw malformed();
                }
                yield new Token(datagram);
            }
            case Done.TYPE -> new Done();
            default -> throw malformed();
        };
    }

    private static Refusal malformed() {
        return Refusal.violation("a message in the shared directory is malformed");
    }
}
