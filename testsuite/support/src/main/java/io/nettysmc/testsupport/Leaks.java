package io.nettysmc.testsupport;

import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.util.ResourceLeakDetector;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** The buffers that this JVM has leaked. Only a JVM without JUnit, such as a test's child, needs to call this. */
public final class Leaks {
    private static final BlockingQueue<String> REPORTS = new LinkedBlockingQueue<>();
    private static final long COLLECTION_TIMEOUT_MILLIS = 60_000;

    private Leaks() {}

    /** Tracks every buffer that is allocated from now on. */
    public static void watch() {
        // A report names where the buffer was made. A stack trace of each access too is costly, and must be asked for.
        System.getProperties().putIfAbsent("io.netty.leakDetection.targetRecords", "0");
        ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.PARANOID);
        ByteBufUtil.setLeakListener((type, records) -> REPORTS.add(records));
    }

    /** Fails if a buffer has become unreachable, unreleased, since the last call. */
    public static void assertNone() throws InterruptedException {
        // One thread enqueues references, batch after batch: once the second batch has begun, the first is complete.
        collectGarbage();
        collectGarbage();
        // The detector looks at its queue only when it tracks a new buffer.
        UnpooledByteBufAllocator.DEFAULT.directBuffer(1).release();

        List<String> reports = new ArrayList<>();
        REPORTS.drainTo(reports);
        if (!reports.isEmpty()) {
            throw new AssertionError("Leaked " + reports.size() + " buffer(s). The first: " + reports.get(0));
        }
    }

    private static void collectGarbage() throws InterruptedException {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Reference<Object> marker = new WeakReference<>(new Object(), queue);
        System.gc();
        if (queue.remove(COLLECTION_TIMEOUT_MILLIS) != marker) {
            throw new IllegalStateException("Cannot look for leaks: System.gc() had no effect");
        }
    }
}
