package io.nettysmc.engine.rendezvous;

import io.nettysmc.engine.linux.Linux;
import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.engine.status.Refusal;
import java.io.IOException;
import java.nio.ByteBuffer;

/** What the end that connects says at a meeting in one network namespace, for a test that plays that end by hand. */
public final class MockPossession {
    public static final int MESSAGE_SIZE = MeetingMessage.SIZE;

    private MockPossession() {}

    /** Names {@code channel}, and returns the data that its witness must have. */
    public static long name(UnixSocket channel) throws IOException {
        long visitor = Linux.random() >>> 1;
        channel.bind(PossessionProof.visitorName(visitor));
        return PossessionProof.data(visitor, false);
    }

    public static byte[] message(boolean client, boolean done) {
        return new MeetingMessage(client, false, done, TokenState.NONE).encode();
    }

    public static boolean isDone(byte[] message) throws Refusal {
        return MeetingMessage.decode(ByteBuffer.wrap(message)).done();
    }
}
