package io.nettysmc.blockhound;

import reactor.blockhound.BlockHound;
import reactor.blockhound.integration.BlockHoundIntegration;

/** BlockHound's service loader finds this. None of the methods in which it allows blocking runs a handler. */
public final class SmcBlockHoundIntegration implements BlockHoundIntegration {
    /** For the service loader. */
    public SmcBlockHoundIntegration() {}

    @Override
    public void applyTo(BlockHound.Builder builder) {
        // These spin or yield the core, for microseconds.
        builder.allowBlockingCallsInside("io.nettysmc.engine.loop.LoopDriver", "pollBriefly");
        builder.allowBlockingCallsInside("io.nettysmc.engine.loop.EpollSelector", "close");
        builder.allowBlockingCallsInside("io.nettysmc.engine.loop.LoopDriver", "pollAfterYield");

        // A loop whose own wait has failed pauses before it tries again.
        builder.allowBlockingCallsInside("io.nettysmc.engine.SmcLoop", "pause");
        // These take the lock of another thread's queue, to keep a slow call off the loop.
        builder.allowBlockingCallsInside("io.nettysmc.engine.linux.Disposal", "run");
        builder.allowBlockingCallsInside("io.nettysmc.engine.rdma.SetupThreads", "run");
        builder.allowBlockingCallsInside("io.nettysmc.engine.rdma.SetupThreads", "connect");
        builder.allowBlockingCallsInside("io.nettysmc.engine.rdma.SetupThreads", "stop");
        builder.allowBlockingCallsInside("io.nettysmc.engine.rdma.SetupThreads", "close");

        // The kernel answers from memory.
        builder.allowBlockingCallsInside("io.nettysmc.engine.linux.EpollWitness", "shows");
        // The JDK reads its providers' settings on first use.
        builder.allowBlockingCallsInside("io.nettysmc.engine.rendezvous.Secrets", "hash");

        // A loop that is ending waits for its links to be freed.
        builder.allowBlockingCallsInside("io.nettysmc.engine.rdma.RdmaFabric", "close");

        // The last loop to end waits for the status thread.
        builder.allowBlockingCallsInside("io.nettysmc.engine.monitor.StatusServer", "stop");
        // An appender may write to a file.
        builder.allowBlockingCallsInside("io.nettysmc.engine.status.Log", "write");

        // The first use unpacks the native library, which may be on another transport's loop.
        builder.allowBlockingCallsInside("io.nettysmc.channel.Smc", "probe");
        builder.allowBlockingCallsInside("io.nettysmc.engine.status.Log", "prepare");
    }
}
