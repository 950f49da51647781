package io.nettysmc.engine.loop;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import org.junit.jupiter.api.Test;

class LoopLockTest {
    /** A wait takes the lock again in a {@code finally}, and would go on without it if that threw on a full heap. */
    @Test
    void tellingTheKindOfAContenderNeedsNoHeap() {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        Thread ofNewClass = new Thread() {};
        ThreadWaiter.isVirtual(new Thread());
        threads.getCurrentThreadAllocatedBytes();

        long before = threads.getCurrentThreadAllocatedBytes();
        boolean virtual = ThreadWaiter.isVirtual(ofNewClass);
        long allocated = threads.getCurrentThreadAllocatedBytes() - before;

        assertThat(virtual).isFalse();
        assertThat(allocated).isZero();
    }
}
