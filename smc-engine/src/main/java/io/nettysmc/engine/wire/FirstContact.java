package io.nettysmc.engine.wire;

/**
 * What an Accept or a Confirm adds when it founds a link group.
 *
 * @param direct whether no gateway lies between the peers
 * @param os 1 for z/OS, 2 for Linux, 3 for AIX
 * @param hostName for display only
 */
public record FirstContact(boolean direct, int os, Release release, String hostName) {
    static final int OS_LINUX = 2;

    public FirstContact {
        Fields.checkBits("OS", os, 4);
        Fields.checkText("a host name", hostName);
    }

    /** Release 0 on Linux, directly attached, with no host name. */
    public static FirstContact of() {
        return new FirstContact(true, OS_LINUX, Release.ZERO, "");
    }
}
