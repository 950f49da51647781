package io.nettysmc.channel;

import io.netty.channel.ChannelOption;
import io.netty.channel.unix.UnixChannelOption;
import java.util.Set;

/**
 * The options of SMC channels, besides the usual ones and those of {@code EpollChannelOption} for TCP. Set on a server
 * channel, they are the defaults of the channels that it accepts. {@code SO_SNDBUF} and {@code SO_RCVBUF} size the
 * rings that are made after they are set. The system property {@code io.nettysmc.NAME} and the environment variable
 * {@code IO_NETTYSMC_NAME} change the default of each option here.
 *
 * @param <T> the type of the option's value
 */
public final class SmcChannelOption<T> extends UnixChannelOption<T> {
    /**
     * Whether the channel leaves TCP. The default is {@link UpgradeMode#AUTO}.
     * {@link UpgradeMode#REQUIRED} must be set before the channel is active.
     */
    public static final ChannelOption<UpgradeMode> UPGRADE = valueOf(SmcChannelOption.class, "UPGRADE");

    /**
     * The fabrics that may be used. Shared memory is preferred where both reach the peer. Until this is set, it
     * reads as shared memory alone, and RDMA is used only by a group that has an RDMA port or prefixes. A client sets
     * it before it connects.
     */
    public static final ChannelOption<Set<DataPath>> FABRICS = valueOf(SmcChannelOption.class, "FABRICS");

    /**
     * The bytes, read and written, after which {@link UpgradeMode#AUTO} looks for the peer. Each read or write counts
     * as at least 4 KiB. 0 looks as soon as the channel is connected. Unless it is set, it starts at 64 KiB, or eight
     * small exchanges, and then follows the lifetimes of earlier connections at the same listener or destination.
     */
    public static final ChannelOption<Integer> UPGRADE_THRESHOLD = valueOf(SmcChannelOption.class, "UPGRADE_THRESHOLD");

    /**
     * How long {@link UpgradeMode#AUTO} looks for the peer, in milliseconds; 2,000 by default. The channel works on TCP
     * meanwhile, and only further traffic makes it look again. Raise this if quiet connections to a peer that is slow
     * to accept must upgrade.
     */
    public static final ChannelOption<Integer> MEETING_TIMEOUT_MILLIS =
            valueOf(SmcChannelOption.class, "MEETING_TIMEOUT_MILLIS");

    /**
     * On RDMA, the most bytes that flushes may gather while an earlier one is in flight, and never more than half the
     * ring. The default is 64 KiB; 0 turns autocorking off.
     */
    public static final ChannelOption<Integer> AUTOCORK_SIZE = valueOf(SmcChannelOption.class, "AUTOCORK_SIZE");

    private SmcChannelOption() {}
}
