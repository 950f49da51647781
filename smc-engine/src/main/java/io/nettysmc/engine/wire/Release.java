package io.nettysmc.engine.wire;

/** A release of version 2, and the limits that release 1 negotiates. In release 0 they are all zero. */
public record Release(int number, int maxConnections, int maxLinks, int features) {
    /** Understood by every Linux that speaks version 2. */
    public static final Release ZERO = new Release(0, 0, 0, 0);

    public Release {
        Fields.checkBits("release", number, 4);
        Fields.checkBits("max connections", maxConnections, 8);
        Fields.checkBits("max links", maxLinks, 8);
        Fields.checkBits("features", features, 16);
    }

    static Release read(int number, Fields in, int offset) {
        return number == 0 ? ZERO : new Release(number, in.u8(offset), in.u8(offset + 1), in.u16(offset + 2));
    }

    void writeLimits(Fields out, int offset) {
        out.put8(offset, maxConnections);
        out.put8(offset + 1, maxLinks);
        out.put16(offset + 2, features);
    }
}
