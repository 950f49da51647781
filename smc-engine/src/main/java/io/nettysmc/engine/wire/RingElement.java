package io.nettysmc.engine.wire;

/**
 * A connection's receive ring (RMBE), as its owner announces it.
 *
 * @param regionAddress the address of the registered region (RMB) that holds the ring
 * @param index the ring's place in that region, counted from 1
 * @param sizeCode the ring holds 16 KiB times two to this power
 * @param token what the peer puts in every CDC of this connection; never 0
 */
public record RingElement(int rkey, long regionAddress, int index, int sizeCode, int token) {
    private static final int MIN_SIZE = 16 * 1024;
    private static final int MAX_SIZE = MIN_SIZE << 15;

    public RingElement {
        Fields.checkBits("RMBE index", index, 8);
        Fields.checkBits("RMBE size code", sizeCode, 4);
        if (index == 0 || token == Cdc.CREDIT_ONLY_TOKEN) {
            throw new IllegalArgumentException("neither the RMBE index nor the token may be 0");
        }
    }

    /** A ring that fills its region. Its size is a power of two from 16 KiB to 512 MiB. */
    public static RingElement of(int rkey, long address, int size, int token) {
        return new RingElement(rkey, address, 1, sizeCodeOf(size), token);
    }

    private static int sizeCodeOf(int size) {
        if (Integer.bitCount(size) != 1 || size < MIN_SIZE || size > MAX_SIZE) {
            throw new IllegalArgumentException("a ring's size is a power of two from 16 KiB to 512 MiB, not " + size);
        }
        return Integer.numberOfTrailingZeros(size / MIN_SIZE);
    }

    public int size() {
        return MIN_SIZE << sizeCode;
    }

    /** The address of the ring's first byte. */
    public long address() {
        return regionAddress + (long) (index - 1) * size();
    }
}
