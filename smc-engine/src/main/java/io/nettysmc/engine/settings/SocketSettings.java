package io.nettysmc.engine.settings;

import io.nettysmc.engine.status.StreamPath;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One connection's settings. Any thread writes them, already checked; the loop reads them when it needs them. */
public final class SocketSettings {
    /** In place of an upgrade threshold: the engine chooses one, starting from the default. */
    public static final int LEARNT = -1;

    public static final int DEFAULT_UPGRADE_THRESHOLD = 64 * 1024;
    public static final long NOT_MARKED = Long.MIN_VALUE;

    public volatile Mode mode = Settings.UPGRADE.defaultValue();
    /** Null if none has been named. */
    public volatile @Nullable Set<StreamPath> fabrics;

    public volatile int upgradeThreshold = LEARNT;
    public volatile int meetingTimeoutMillis = Settings.MEETING_TIMEOUT_MILLIS.defaultValue();
    /** SO_SNDBUF, or 0 if it was never set. */
    public volatile int sendBufferSize;
    /** SO_RCVBUF, or 0 if it was never set. */
    public volatile int receiveBufferSize;

    public volatile int autocorkSize = Settings.AUTOCORK_SIZE.defaultValue().intValue();
    public volatile boolean corked;
    /** SO_LINGER in seconds, or -1 for off. */
    public volatile int linger = -1;

    /** TCP_USER_TIMEOUT in milliseconds, or 0 for none. */
    public volatile int userTimeoutMillis;

    /** When the socket was told to mark its SYN, on {@link System#nanoTime}, or {@link #NOT_MARKED}. */
    public volatile long markedAt = NOT_MARKED;

    /** Whether {@link #fabrics} has been given, and leaves {@code fabric} out. */
    public boolean excludes(StreamPath fabric) {
        Set<StreamPath> named = fabrics;
        return named != null && !named.contains(fabric);
    }

    public static SocketSettings of(SettingValues values) {
        SocketSettings settings = new SocketSettings();
        Long threshold = values.given(Settings.UPGRADE_THRESHOLD);
        settings.mode = values.get(Settings.UPGRADE);
        settings.fabrics = values.given(Settings.FABRICS);
        settings.upgradeThreshold = threshold == null ? LEARNT : threshold.intValue();
        settings.meetingTimeoutMillis = values.get(Settings.MEETING_TIMEOUT_MILLIS);
        settings.autocorkSize = values.get(Settings.AUTOCORK_SIZE).intValue();
        return settings;
    }

    /** Copies the settings that an accepted socket inherits from its listener. */
    public void inherit(SocketSettings parent) {
        mode = parent.mode;
        fabrics = parent.fabrics;
        upgradeThreshold = parent.upgradeThreshold;
        meetingTimeoutMillis = parent.meetingTimeoutMillis;
        receiveBufferSize = parent.receiveBufferSize;
        autocorkSize = parent.autocorkSize;
        userTimeoutMillis = parent.userTimeoutMillis;
    }
}
