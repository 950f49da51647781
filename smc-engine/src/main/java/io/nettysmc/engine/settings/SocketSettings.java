package io.nettysmc.engine.settings;

import io.nettysmc.engine.status.StreamPath;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** One connection's settings. Any thread writes them, already checked; the loop reads them when it needs them. */
public final class SocketSettings {
    /** In place of an upgrade threshold: the engine chooses one, starting from the default. */
    public static final int LEARNT = -1;

    public static final int DEFAULT_UPGRADE_THRESHOLD = 64 * 1024;
    public static final int DEFAULT_MEETING_TIMEOUT_MILLIS = 2000;

    /** The most that is gathered by default, and under TCP_CORK. */
    public static final int DEFAULT_CORK_SIZE = 64 * 1024;

    private static final Set<StreamPath> ALL_FABRICS = Set.of(StreamPath.SHARED_MEMORY, StreamPath.RDMA);

    public volatile Mode mode = Mode.AUTO;

    public volatile Set<StreamPath> fabrics = ALL_FABRICS;
    public volatile int upgradeThreshold = LEARNT;
    public volatile int meetingTimeoutMillis = DEFAULT_MEETING_TIMEOUT_MILLIS;
    /** SO_SNDBUF, or 0 if it was never set. */
    public volatile int sendBufferSize;
    /** SO_RCVBUF, or 0 if it was never set. */
    public volatile int receiveBufferSize;

    public volatile int autocorkSize = DEFAULT_CORK_SIZE;
    public volatile boolean corked;
    /** SO_LINGER in seconds, or -1 for off. */
    public volatile int linger = -1;

    /** TCP_USER_TIMEOUT in milliseconds, or 0 for none. */
    public volatile int userTimeoutMillis;

    /**
     * Whether refused bytes are offered once more before the output closes. If not, no write that TCP would take may be
     * refused, so nothing is corked, and a full ring is waited for only within the call.
     */
    public volatile boolean flushesAtClose = true;

    /** The settings that the system properties give, or {@link IllegalArgumentException}. */
    public static SocketSettings fromProperties() {
        SocketSettings settings = new SocketSettings();
        String mode = SystemProperties.get("upgrade");
        if (mode != null) {
            settings.mode = SystemProperties.oneOf("upgrade", mode, List.of(Mode.values()));
        }
        String fabrics = SystemProperties.get("fabrics");
        if (fabrics != null) {
            settings.fabrics = Arrays.stream(fabrics.split(",", -1))
                    .map(name ->
                            SystemProperties.oneOf("fabrics", name, List.of(StreamPath.SHARED_MEMORY, StreamPath.RDMA)))
                    .collect(Collectors.toUnmodifiableSet());
        }
        String threshold = SystemProperties.get("upgradeThreshold");
        if (threshold != null) {
            settings.upgradeThreshold = SystemProperties.bytes("upgradeThreshold", threshold);
        }
        return settings;
    }

    /** Takes over a listener's settings. */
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
