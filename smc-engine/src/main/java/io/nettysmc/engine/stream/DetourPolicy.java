package io.nettysmc.engine.stream;

import io.nettysmc.engine.ring.Rings;
import io.nettysmc.engine.settings.SocketSettings;
import java.io.IOException;
import java.util.function.LongSupplier;

/**
 * Decides when a writer whose ring is full should go on by TCP. The aim is that its writes succeed when they would on
 * TCP alone, which buffers more than most rings do.
 */
final class DetourPolicy {
    /** As far as Linux lets a send buffer grow, by default. */
    private static final int TCP_AUTOTUNED_BYTES = 4 * 1024 * 1024;

    /** A reader is slow if the writer waits this many times the longest stall within {@link #SLOW_BYTES}. */
    private static final int SLOW_STALLS = 5;

    private static final int SLOW_BYTES = 256 * 1024;

    private final TcpSocket socket;
    private final SocketSettings settings;
    private final LongSupplier bytesRead;
    private long stallStart;

    /** The time spent stalled since the peer's consumed count was {@link #consumedAtMark}. */
    private long stalledNanos;

    private long consumedAtMark;

    // The latest burst: its first stream offset, what had been read by then, and when it last found no room.
    private long burstStart;
    private long readAtBurst = -1;
    private long lastFull;

    /** {@code bytesRead} tells how much this end's application has read. */
    DetourPolicy(TcpSocket socket, SocketSettings settings, LongSupplier bytesRead) {
        this.bytesRead = bytesRead;
        this.socket = socket;
        this.settings = settings;
    }

    /**
     * A write at {@code offset} finds no room. Returns whether TCP would surely take it, so that the application may
     * count on that, and close next. That holds until a <b>burst</b>, which is what the application writes without
     * reading or pausing, is as long as TCP's buffers. Beyond that TCP too refuses if its reader is behind, so a long
     * stream waits for the ring.
     */
    boolean isDueAtOnce(Rings rings, long offset, long now) {
        if (bytesRead.getAsLong() != readAtBurst
                || now - lastFull > rings.conduit().traits().maxStallNanos()) {
            readAtBurst = bytesRead.getAsLong();
            burstStart = offset - rings.tx.unconsumed();
        }
        lastFull = now;
        return offset - burstStart < (settings.sendBufferSize == 0 ? TCP_AUTOTUNED_BYTES : bufferedByTcp(rings));
    }

    /** Starts again, for a ring that is empty. */
    void reset(Rings rings) {
        consumedAtMark = rings.tx.peerConsumed();
        stalledNanos = 0;
    }

    /** The ring has no room. Returns how long to wait for some. */
    long onStall(Rings rings, long now) {
        stallStart = now;
        if (rings.tx.peerConsumed() - consumedAtMark >= SLOW_BYTES) {
            reset(rings);
        }
        long longest = rings.conduit().traits().maxStallNanos();
        return rings.tx.window() == 0 && stalledNanos > SLOW_STALLS * longest ? 0 : longest;
    }

    void onStallEnd(long now) {
        stalledNanos += now - stallStart;
    }

    /**
     * Whether TCP alone would buffer more than the ring does. If not, a detour would only hide the reader's progress:
     * TCP stands still until the reader is through the ring.
     */
    boolean isWorthwhile(Rings rings) {
        return rings.conduit().peerRmbSize() < bufferedByTcp(rings);
    }

    private long bufferedByTcp(Rings rings) {
        long peerBuffer = rings.readers.peerReceiveBufferSize();
        try {
            return settings.sendBufferSize == 0
                    ? Math.max(TCP_AUTOTUNED_BYTES, 2 * peerBuffer)
                    : socket.get(TcpSocket.Option.SEND_BUFFER) + peerBuffer;
        } catch (IOException e) {
            return Long.MAX_VALUE; // The detour's write meets the error.
        }
    }
}
