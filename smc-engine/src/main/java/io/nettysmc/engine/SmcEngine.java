package io.nettysmc.engine;

import io.nettysmc.engine.linux.Linux;
import io.nettysmc.engine.linux.NativeLibraries;
import io.nettysmc.engine.settings.Limits;
import io.nettysmc.engine.settings.RdmaSettings;
import io.nettysmc.engine.status.Log;
import io.nettysmc.engine.upgrade.Budget;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.BooleanSupplier;

/** The engine for one group of loops, which share its settings and its budget. Any thread. */
public final class SmcEngine {
    final Budget budget;
    final RdmaSettings rdma;
    final long spinLimitNanos;

    public SmcEngine(Limits limits, RdmaSettings rdma, long spinLimitNanos) {
        this.budget = new Budget(limits);
        this.rdma = rdma;
        this.spinLimitNanos = spinLimitNanos;
    }

    /**
     * Loads the native library. It precedes every other use of the engine.
     *
     * @param folder where to unpack native libraries
     * @throws UnsatisfiedLinkError with the cause and the cure
     */
    public static void load(Path folder, Log.Sink log) {
        Log.sendTo(log);
        NativeLibraries.useFolder(folder);
        Linux.probe();
    }

    /**
     * Creates a loop, for a thread of the front end's to run.
     *
     * @param executor runs tasks on that thread, and throws {@link RejectedExecutionException} once it has ended
     * @param inLoop whether the caller is that thread
     */
    public SmcLoop newLoop(Executor executor, BooleanSupplier inLoop) throws IOException {
        return new SmcLoop(this, executor, inLoop);
    }
}
