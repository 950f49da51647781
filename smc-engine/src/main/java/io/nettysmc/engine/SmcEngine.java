package io.nettysmc.engine;

import io.nettysmc.engine.linux.Linux;
import io.nettysmc.engine.linux.SynOptions;
import io.nettysmc.engine.rendezvous.DirectoryChannel;
import io.nettysmc.engine.rendezvous.Endpoints;
import io.nettysmc.engine.rendezvous.LocalPeer;
import io.nettysmc.engine.rendezvous.NamespaceChannel;
import io.nettysmc.engine.rendezvous.Rendezvous;
import io.nettysmc.engine.rendezvous.SharedDirectory;
import io.nettysmc.engine.rendezvous.Syn;
import io.nettysmc.engine.settings.DefaultBudget;
import io.nettysmc.engine.settings.Limits;
import io.nettysmc.engine.settings.Mode;
import io.nettysmc.engine.settings.RdmaSettings;
import io.nettysmc.engine.settings.SettingSources;
import io.nettysmc.engine.settings.SettingValues;
import io.nettysmc.engine.settings.Settings;
import io.nettysmc.engine.settings.SocketSettings;
import io.nettysmc.engine.status.Log;
import io.nettysmc.engine.status.StreamPath;
import io.nettysmc.engine.stream.Connection;
import io.nettysmc.engine.upgrade.Budget;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The engine for one group of loops, which share its settings and its budget. Any thread. */
public final class SmcEngine {
    final ProcessState process = ProcessState.CURRENT;
    final SettingValues values;
    final Budget budget;
    final RdmaSettings rdma;
    private final @Nullable SharedDirectory directory;

    /** Throws {@link IllegalArgumentException} if the values contradict each other. */
    public SmcEngine(SettingValues values) {
        Path sharedDirectory = values.given(Settings.SHARED_DIRECTORY);
        this.values = values;
        this.budget = new Budget(Limits.of(values), process.budget, values.given(Settings.MEMORY_BUDGET) == null);
        this.rdma = RdmaSettings.of(values);
        this.directory = sharedDirectory == null ? null : new SharedDirectory(sharedDirectory);
        process.monitor.follow(SettingSources.readAll());
    }

    /**
     * Loads the native library, and reads the memory limit. It precedes every other use of the engine.
     *
     * @throws UnsatisfiedLinkError with the cause and the cure
     */
    public static void load(Log.Sink log) {
        Log.sendTo(log);
        Linux.probe();
        DefaultBudget.prepare();
        Preloading.start();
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

    /** Has the status report show this engine's settings for good, for a front end whose loops come and go. */
    public void keepInStatus() {
        process.monitor.keepGroup(budget, values);
    }

    /** Precedes the listening of a socket that is not the engine's, but whose connections will be. */
    public void beforeListen(int fd, SocketSettings settings) {
        if (usesDirectory(settings) || usesRdma(settings)) {
            SynOptions.save(fd);
        }
    }

    /** Precedes the connect of a socket that will have {@code settings}. It marks the SYN if tokens may follow. */
    public void beforeConnect(int fd, InetSocketAddress remote, SocketSettings settings) {
        InetAddress server = remote.getAddress();
        if (server == null || server.isLoopbackAddress() || settings.mode == Mode.OFF) {
            return;
        }
        try {
            if (usesDirectory(settings)
                    || (usesRdma(settings) && (rdma.mayReachBeyondSubnets(server) || SynOptions.isOnLink(remote)))) {
                settings.markedAt = Syn.mark(fd, server);
            }
        } catch (IOException ignored) {
            // The connection stays on TCP, and says that it was not marked.
        }
    }

    /** An accept has failed for lack of descriptors, so links and meetings give theirs back. */
    public void onOutOfDescriptors() {
        budget.onOutOfDescriptors();
    }

    /** Takes note of a connected socket that is not the engine's, since a high descriptor shows that few are left. */
    public void onOpened(int fd) {
        budget.onOpened(fd);
    }

    /** Whether a side channel could reach the peer. */
    boolean mayReach(Endpoints ends, SocketSettings settings) throws IOException {
        return usesDirectory(settings) || usesRdma(settings) || NamespaceChannel.reaches(ends);
    }

    private boolean usesDirectory(SocketSettings settings) {
        return directory != null && !settings.excludes(StreamPath.SHARED_MEMORY);
    }

    private boolean usesRdma(SocketSettings settings) {
        return rdma.isNamed(settings) && process.rdma.hasAdapters();
    }

    /**
     * Makes the rendezvous for a peer on this host. Returns null if the peer is not in this network namespace and there
     * is no shared directory.
     */
    @Nullable
    Rendezvous onThisHost(Connection connection, Endpoints ends, Rendezvous.Listener<LocalPeer> listener)
            throws IOException {
        Rendezvous here = NamespaceChannel.rendezvous(connection, ends, listener);
        return here != null || directory == null
                ? here
                : DirectoryChannel.rendezvous(directory, connection, ends, listener);
    }
}
