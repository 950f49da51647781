package io.nettysmc.engine.rendezvous;

import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.stream.InputBoundary;
import io.nettysmc.engine.stream.TcpSocket;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The boundary between network namespaces: a token in the stream, at the one place that we have acknowledged. The peer
 * may have passed that place before it heard from us, so the bytes there are dropped only if they begin with our tag.
 */
final class TokenBoundary implements InputBoundary {
    private static final int TAG_SIZE = 16;
    private static final int TOKEN_SIZE = 2 * TAG_SIZE;

    private static final long NOWHERE = -1;
    /** How long a few bytes that begin like the token are held back, if nothing follows and the peer says nothing. */
    private static final long HOLD_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final byte[] tag;
    private final LongSupplier clock;
    private final LongConsumer lookAgainIn;

    private final Runnable onTaken;
    private @Nullable UUID secret;
    private long place = NOWHERE;
    /** How much of the token's beginning has been given to the application as data, after the hold. */
    private int released;

    private boolean holding;
    private long holdEnd;

    TokenBoundary(UUID tag, LongSupplier clock, LongConsumer lookAgainIn, Runnable onTaken) {
        this.tag = Secrets.put(ByteBuffer.allocate(TAG_SIZE), tag).array();
        this.onTaken = onTaken;
        this.clock = clock;
        this.lookAgainIn = lookAgainIn;
    }

    static byte[] token(UUID tag, UUID secret) {
        return Secrets.put(Secrets.put(ByteBuffer.allocate(TOKEN_SIZE), tag), secret)
                .array();
    }

    /** The secret of the token that has been taken, or null. */
    @Nullable
    UUID secret() {
        return secret;
    }

    /** The peer has given up any earlier place, and may put its token at {@code offset}. */
    void moveTo(long offset) {
        place = offset;
        released = 0;
        holding = false;
    }

    @Override
    public long plainBytes(TcpSocket socket, long offset, boolean ended) throws IOException {
        if (offset < place) {
            return place - offset;
        }
        if (place == NOWHERE || offset > place + released) {
            return Long.MAX_VALUE;
        }
        int seen = (int) (offset - place);
        if (socket.available() == 0) {
            return ended ? Long.MAX_VALUE : 0;
        }
        byte[] front = new byte[TOKEN_SIZE - seen];
        int count = socket.peek(front);
        int from = Math.min(seen, TAG_SIZE);
        int to = Math.min(seen + count, TAG_SIZE);
        if (!Arrays.equals(front, 0, to - from, tag, from, to) || (ended && count < front.length)) {
            place = NOWHERE;
            return Long.MAX_VALUE;
        }
        if (count < front.length) {
            return seen > 0 || isHoldOver() ? release(seen + count) - seen : 0;
        }
        if (seen > 0) {
            throw Refusal.violation("its token was so long in arriving that a part was taken for data");
        }
        Memory discarded = Memory.allocate(TOKEN_SIZE);
        try {
            socket.read(discarded.address(), TOKEN_SIZE);
        } finally {
            discarded.unmap();
        }
        secret = Secrets.get(ByteBuffer.wrap(front, TAG_SIZE, TAG_SIZE));
        onTaken.run();
        return REACHED;
    }

    private boolean isHoldOver() {
        if (!holding) {
            holding = true;
            holdEnd = clock.getAsLong() + HOLD_NANOS;
        }
        long left = holdEnd - clock.getAsLong();
        if (left > 0) {
            lookAgainIn.accept(left);
        }
        return left <= 0;
    }

    private int release(int count) {
        released = count;
        return count;
    }

    @Override
    public boolean isVoid() {
        return false;
    }
}
