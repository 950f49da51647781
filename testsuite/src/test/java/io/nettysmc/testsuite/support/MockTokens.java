package io.nettysmc.testsuite.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.engine.linux.PrivateFields;
import io.nettysmc.engine.linux.SynOptions;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;

/** One end's part in the proof by tokens, played by hand. Its own token's place is offset 0. */
public final class MockTokens {
    public static final int VERSION = 4;
    public static final int MESSAGE = 100;
    public static final int TOKEN = 32;

    private static final int NUMBER = 16;
    private static final int FLAGS_AT = 4;
    private static final int NONCE_AT = 8;
    private static final int TAG_AT = 40;
    private static final int ANSWER_AT = 56;
    private static final int SERVER_AT = 72;
    private static final int ANNOUNCEMENT_AT = 84;
    private static final int ACKNOWLEDGED_AT = 88;

    private final boolean client;
    private final int synTimestamp;
    private final byte[] nonce = filled(1);
    private final byte[] tag = filled(2);
    private final byte[] secret = filled(3);
    private ByteBuffer heard = ByteBuffer.allocate(MESSAGE);
    private byte[] peerSecret;

    /** A server states {@code synTimestamp}. */
    public MockTokens(boolean client, int synTimestamp) {
        this.client = client;
        this.synTimestamp = synTimestamp;
    }

    private static byte[] filled(int value) {
        byte[] number = new byte[NUMBER];
        Arrays.fill(number, (byte) value);
        return number;
    }

    /** Connects with a marked SYN. */
    public static SocketChannel connectMarked(InetSocketAddress server) throws IOException {
        SocketChannel channel = SocketChannel.open();
        SynOptions.setHopLimit(PrivateFields.descriptorOf(channel), server.getAddress(), 187);
        channel.connect(server);
        return channel;
    }

    /** A listener whose connections have a {@link #synTimestampOf}. */
    public static ServerSocketChannel listen(InetAddress address) throws IOException {
        ServerSocketChannel listener = ServerSocketChannel.open().bind(new InetSocketAddress(address, 0));
        SynOptions.save(PrivateFields.descriptorOf(listener));
        return listener;
    }

    public static int synTimestampOf(SocketChannel accepted) throws IOException {
        return SynOptions.takeSaved(PrivateFields.descriptorOf(accepted)).timestamp();
    }

    /** All that this end has to say. It echoes and acknowledges whatever it has heard, and wants an answer. */
    public byte[] message(int version) {
        return ByteBuffer.allocate(MESSAGE)
                .put((byte) version)
                .put("SMC".getBytes(StandardCharsets.US_ASCII))
                .putInt((client ? 3 : 2) << 24)
                .put(nonce)
                .put(numberAt(NONCE_AT))
                .put(tag)
                .put(peerSecret == null ? filled(0) : answer(peerSecret, numberAt(NONCE_AT)))
                .putLong(heard.getLong(SERVER_AT))
                .putInt(synTimestamp)
                .putInt(1)
                .putInt(heard.getInt(ANNOUNCEMENT_AT))
                .putLong(0)
                .array();
    }

    /** It has the binding of UDP, which is zero. */
    private static byte[] answer(byte[] ofSecret, byte[] toNonce) {
        byte[] input =
                ByteBuffer.allocate(3 * NUMBER).put(ofSecret).put(toNonce).array();
        try {
            return Arrays.copyOf(MessageDigest.getInstance("SHA-256").digest(input), NUMBER);
        } catch (GeneralSecurityException e) {
            throw new AssertionError(e);
        }
    }

    public void hear(byte[] message) {
        assertThat(message).hasSize(MESSAGE).startsWith(VERSION, 'S', 'M', 'C');
        heard = ByteBuffer.wrap(message);
    }

    /** Forgets what it has heard, and keeps the secret that it has taken. */
    public void forgetMeeting() {
        heard = ByteBuffer.allocate(MESSAGE);
    }

    private byte[] numberAt(int offset) {
        return Arrays.copyOfRange(heard.array(), offset, offset + NUMBER);
    }

    public boolean hasHeard() {
        return heard.get(0) != 0;
    }

    public boolean isPlaceAcknowledged() {
        return heard.getInt(ACKNOWLEDGED_AT) == 1;
    }

    /** Whether the other end has answered this end's token as it must on UDP. */
    public boolean isAnswerRight() {
        return Arrays.equals(numberAt(ANSWER_AT), answer(secret, nonce));
    }

    /** Whether the other end has accepted this end's proof. */
    public boolean isAccepted() {
        return (heard.get(FLAGS_AT) & 4) != 0;
    }

    public byte[] token() {
        return ByteBuffer.allocate(TOKEN).put(numberAt(TAG_AT)).put(secret).array();
    }

    /** Takes the other end's token, which was read from the stream. */
    public void take(byte[] token) {
        assertThat(token).hasSize(TOKEN).startsWith(tag);
        peerSecret = Arrays.copyOfRange(token, NUMBER, TOKEN);
    }

    /** Answers from now on without having read the token, as well as the side channel allows. */
    public void guessSecret() {
        peerSecret = numberAt(TAG_AT);
    }
}
