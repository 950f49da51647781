package io.nettysmc.engine.stream;

import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.ring.Rings;
import io.nettysmc.engine.settings.SocketSettings;
import java.io.IOException;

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

    /** Enough for a reader to wake up, and to take one buffer. */
    private static final long SPIN_NANOS = 200_000;

    /** Enough for a quick reader to take several times as much from TCP as the next detour would add. */
    private static final long MAX_SPIN_NANOS = 2_000_000;

    /** Within {@link #SLOW_BYTES}. A reader that frees a little room in time for every spin must not hold the loop. */
    private static final long MAX_TOTAL_SPIN_NANOS = 2 * MAX_SPIN_NANOS;

    private final TcpSocket socket;
    private final SocketSettings settings;
    private long stallStart;

    /** The time spent stalled or spinning since the peer's consumed count was {@link #consumedAtMark}. */
    private long stalledNanos;

    private long consumedAtMark;

    DetourPolicy(TcpSocket socket, SocketSettings settings) {
        this.socket = socket;
        this.settings = settings;
    }

    /** Starts again, for a ring that is empty. */
    void reset(Rings rings) {
        consumedAtMark = rings.peerConsumed();
        stalledNanos = 0;
    }

    /** The ring has no room. Returns how long to wait for some. */
    long onStall(Rings rings, long now) {
        stallStart = now;
        advanceMark(rings);
        long longest = rings.traits().maxStallNanos();
        return rings.window() == 0 && stalledNanos > SLOW_STALLS * longest ? 0 : longest;
    }

    private void advanceMark(Rings rings) {
        if (rings.peerConsumed() - consumedAtMark >= SLOW_BYTES) {
            reset(rings);
        }
    }

    /** Waits for a moment within the call, for a writer that cannot come back. Returns whether the ring has room. */
    boolean spinForRoom(Rings rings, Loop loop) {
        advanceMark(rings);
        if (stalledNanos >= MAX_TOTAL_SPIN_NANOS) {
            return false;
        }
        long start = loop.nanoTime();
        boolean hasRoom = spin(rings, loop, start + MAX_SPIN_NANOS);
        stalledNanos += loop.nanoTime() - start;
        return hasRoom;
    }

    /**
     * Goes on until {@code end} while the reader is getting through the bytes of the last detour. The ring stays full
     * for as long as those take, so each detour would otherwise cause the next.
     */
    private static boolean spin(Rings rings, Loop loop, long end) {
        long firstInRing = rings.writeOffset() - rings.unconsumed();
        long read = rings.conduit().peerReadOffset();
        while (!spinOnce(rings, loop)) {
            long before = read;
            read = rings.conduit().peerReadOffset();
            if (read == before || before >= firstInRing || loop.nanoTime() - end >= 0) {
                return false;
            }
        }
        return true;
    }

    @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on what the scheduler does.
    private static boolean spinOnce(Rings rings, Loop loop) {
        for (long end = loop.nanoTime() + SPIN_NANOS; rings.isWritable() && loop.nanoTime() - end < 0; ) {
            if (pollForRoom(rings)) {
                return true;
            }
        }
        Thread.yield(); // The reader may be waiting for this very core.
        return pollForRoom(rings);
    }

    private static boolean pollForRoom(Rings rings) {
        rings.poll();
        return rings.room() > 0 && rings.isWritable();
    }

    void onStallEnd(long now) {
        stalledNanos += now - stallStart;
    }

    /**
     * Whether TCP alone would buffer more than the ring does. If not, a detour would only hide the reader's progress:
     * TCP stands still until the reader is through the ring.
     */
    boolean isWorthwhile(Rings rings) {
        long peerBuffer = rings.conduit().peerReceiveBufferSize();
        try {
            long byTcp = settings.sendBufferSize == 0
                    ? Math.max(TCP_AUTOTUNED_BYTES, 2 * peerBuffer)
                    : socket.get(TcpSocket.Option.SEND_BUFFER) + peerBuffer;
            return rings.conduit().peerRmbSize() < byTcp;
        } catch (IOException e) {
            return true;
        }
    }
}
