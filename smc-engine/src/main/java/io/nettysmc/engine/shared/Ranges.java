package io.nettysmc.engine.shared;

import io.nettysmc.engine.linux.AddressSpace;
import io.nettysmc.engine.linux.Gather;

/** The places of a scattering read's or a gathering write's bytes, in order. */
public interface Ranges {
    int count();

    long address(int index);

    int length(int index);

    /** The array of {@code struct iovec} at {@code array}. */
    record Iovecs(long array, int count) implements Ranges {
        private static final long SIZE = 16;

        @Override
        public long address(int index) {
            return AddressSpace.getLong(array + index * SIZE);
        }

        @Override
        public int length(int index) {
            return (int) AddressSpace.getLong(array + index * SIZE + Long.BYTES);
        }
    }

    default long length() {
        long total = 0;
        for (int i = 0; i < count(); i++) {
            total += length(i);
        }
        return total;
    }

    /** Adds up to {@code limit} of the bytes that follow the first {@code skipped}. */
    default void addTo(Gather gather, long skipped, long limit) {
        long start = 0;
        for (int i = 0; i < count() && !gather.isFull() && gather.bytes() < limit; i++) {
            int length = length(i);
            long from = Math.max(0, skipped - start);
            if (from < length) {
                gather.add(address(i) + from, (int) Math.min(length - from, limit - gather.bytes()));
            }
            start += length;
        }
    }
}
