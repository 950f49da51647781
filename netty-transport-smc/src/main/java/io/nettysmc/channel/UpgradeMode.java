package io.nettysmc.channel;

/** Whether a channel leaves TCP. See {@link SmcChannelOption#UPGRADE}. */
public enum UpgradeMode {
    /** It starts on TCP, moves to a fabric once it has shown some traffic, and returns to TCP when it has to. */
    AUTO,
    /**
     * No application byte travels by TCP. A connect completes, and an accepted channel is registered, only on a fabric;
     * otherwise it fails with an {@link SmcException}. The rings are then all the buffering there is.
     */
    REQUIRED,
    /** It stays on TCP, and never looks for its peer. */
    OFF
}
