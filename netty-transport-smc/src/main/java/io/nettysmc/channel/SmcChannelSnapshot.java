package io.nettysmc.channel;

import io.nettysmc.engine.status.Status;
import io.nettysmc.engine.status.Traffic;
import org.jspecify.annotations.Nullable;

/** One channel's state at one moment. Taken from outside its event loop, the counts may lag a little. */
public final class SmcChannelSnapshot {
    private final Status status;
    private final Traffic traffic;

    SmcChannelSnapshot(Status status, Traffic traffic) {
        this.status = status;
        this.traffic = traffic;
    }

    /** See {@link SmcSocketChannel#dataPath}. */
    public DataPath dataPath() {
        return DataPath.of(status.path());
    }

    /** See {@link SmcSocketChannel#fallback}. */
    public @Nullable Fallback fallback() {
        return Fallback.of(status);
    }

    /** The bytes handed to the pipeline, by any path. */
    public long bytesRead() {
        return traffic.bytesRead();
    }

    /** The bytes taken from the pipeline, by any path. */
    public long bytesWritten() {
        return traffic.bytesWritten();
    }

    /** The part of {@link #bytesRead} that came by TCP. */
    public long tcpBytesRead() {
        return traffic.tcpBytesRead();
    }

    /** The application bytes that went by TCP, including any sent again after a fabric failed. */
    public long tcpBytesWritten() {
        return traffic.tcpBytesWritten();
    }

    @Override
    public String toString() {
        Fallback fallback = fallback();
        return dataPath() + (fallback == null ? "" : " (" + fallback.reason() + ')') + ", read " + bytesRead() + " ("
                + tcpBytesRead() + " by TCP), wrote " + bytesWritten() + " (" + tcpBytesWritten() + " by TCP)";
    }
}
