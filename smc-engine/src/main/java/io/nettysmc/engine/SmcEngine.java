package io.nettysmc.engine;

import io.nettysmc.engine.linux.Linux;
import io.nettysmc.engine.monitor.Monitor;
import io.nettysmc.engine.rendezvous.DirectoryRendezvous;
import io.nettysmc.engine.rendezvous.Endpoints;
import io.nettysmc.engine.rendezvous.LocalPeer;
import io.nettysmc.engine.rendezvous.Rendezvous;
import io.nettysmc.engine.rendezvous.SharedDirectory;
import io.nettysmc.engine.rendezvous.UnixRendezvous;
import io.nettysmc.engine.settings.Limits;
import io.nettysmc.engine.settings.RdmaSettings;
import io.nettysmc.engine.settings.SettingValues;
import io.nettysmc.engine.settings.Settings;
import io.nettysmc.engine.status.Log;
import io.nettysmc.engine.stream.Connection;
import io.nettysmc.engine.upgrade.Budget;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The engine for one group of loops, which share its settings and its budget. Any thread. */
public final class SmcEngine {
    final SettingValues values;
    final Budget budget;
    final RdmaSettings rdma;
    private final @Nullable SharedDirectory directory;

    /** Throws {@link IllegalArgumentException} if the values contradict each other. */
    public SmcEngine(SettingValues values) {
        Path sharedDirectory = values.given(Settings.SHARED_DIRECTORY);
        this.values = values;
        this.budget = new Budget(Limits.of(values));
        this.rdma = RdmaSettings.of(values);
        this.directory = sharedDirectory == null ? null : new SharedDirectory(sharedDirectory);
    }

    /**
     * Loads the native library. It precedes every other use of the engine.
     *
     * @throws UnsatisfiedLinkError with the cause and the cure
     */
    public static void load(Log.Sink log) {
        Log.sendTo(log);
        Linux.probe();
    }

    /** Answers the status command for the rest of the process's life, for a front end whose loops come and go. */
    public static void serveStatusWithoutLoops() {
        Monitor.keepRunning();
    }

    /**
     * Creates a loop, for a thread of the front end's to run.
     *
     * @param executor runs tasks on that thread, and throws {@link RejectedExecutionException} once it has ended
     * @param inLoop whether the caller is that thread
     */
    public SmcLoop newLoop(Executor executor, BooleanSupplier inLoop) throws IOException {
        if (directory != null) {
            directory.sweepIfDue();
        }
        return new SmcLoop(this, executor, inLoop);
    }

    /**
     * Makes the rendezvous for a peer on this host. Returns null if the peer is not in this network namespace and there
     * is no shared directory.
     */
    @Nullable
    Rendezvous onThisHost(Connection connection, Endpoints ends, Rendezvous.Listener<LocalPeer> listener)
            throws IOException {
        Rendezvous here = UnixRendezvous.create(ends, listener);
        return here != null || directory == null
                ? here
                : new DirectoryRendezvous(directory, connection, ends, listener);
    }

    /** Tries {@code sharedDirectory} out, and throws the error that a connection would get, with its cause and cure. */
    public static void check(Path sharedDirectory) throws IOException {
        new SharedDirectory(sharedDirectory).check();
    }
}
