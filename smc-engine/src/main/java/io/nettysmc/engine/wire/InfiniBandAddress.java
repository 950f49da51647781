package io.nettysmc.engine.wire;

import org.jspecify.annotations.Nullable;

/**
 * What a peer must know of an InfiniBand port, besides its GID. Such a port has no MAC, so this travels in that field,
 * with the multicast bit set, which no Ethernet port's address has.
 *
 * @param pkey as the port's table has it: the partition, and in the top bit whether the port is a full member
 * @param needsGlobalHeader whether the port's packets must carry GIDs, as those of a virtual function must
 */
public record InfiniBandAddress(int lid, int pkey, boolean needsGlobalHeader) {
    /** The top bit of a P_Key. */
    public static final int FULL_MEMBER = 0x8000;

    private static final long MULTICAST = 1L << 40;
    private static final long GLOBAL_HEADER = 1L << 32;

    /** Null for the MAC of an Ethernet port. */
    public static @Nullable InfiniBandAddress ofMac(long mac) {
        return (mac & MULTICAST) == 0
                ? null
                : new InfiniBandAddress((int) mac & 0xFFFF, (int) mac >>> Short.SIZE, (mac & GLOBAL_HEADER) != 0);
    }

    public long toMac() {
        return MULTICAST | (needsGlobalHeader ? GLOBAL_HEADER : 0) | (long) pkey << Short.SIZE | lid;
    }

    /** Whether each port takes the other's packets. Two limited members of a partition do not. */
    public boolean sharesPartitionWith(InfiniBandAddress peer) {
        return (pkey | FULL_MEMBER) == (peer.pkey | FULL_MEMBER) && ((pkey | peer.pkey) & FULL_MEMBER) != 0;
    }

    @Override
    public String toString() {
        return String.format("LID 0x%x, P_Key 0x%04x", lid, pkey);
    }
}
