package io.nettysmc.engine.wire;

import java.net.InetAddress;

/**
 * One end of a link: what the other end needs to connect its queue pair.
 *
 * @param psn the first packet sequence number that this end will send
 * @param mtuCode 1 to 5, for 256 to 4096 bytes; a peer may send a reserved code, so see {@link #hasValidMtu}
 */
public record LinkEnd(InetAddress gid, long mac, int qpNumber, int psn, int mtuCode) {

    public boolean hasValidMtu() {
        return mtuCode >= 1 && mtuCode <= 5;
    }
}
