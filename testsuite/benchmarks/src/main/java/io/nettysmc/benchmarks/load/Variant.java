package io.nettysmc.benchmarks.load;

/**
 * How a case's JVMs differ from the others of its run.
 *
 * @param alwaysPoll whether SMC's loops never sleep
 * @param sharedMemory whether SMC takes shared memory, although the run is on RDMA
 * @param delayMicros the time that a message takes one way on the stand-in's wire
 * @param gbits the rate of that wire, or 0 for no limit
 */
public record Variant(boolean alwaysPoll, boolean sharedMemory, double delayMicros, int gbits) {
    public static final Variant USUAL = new Variant(false, false, 0, 0);

    public static Variant onWire(double delayMicros, int gbits) {
        return new Variant(false, false, delayMicros, gbits);
    }

    public Variant polling() {
        return new Variant(true, sharedMemory, delayMicros, gbits);
    }

    public Variant onSharedMemory() {
        return new Variant(alwaysPoll, true, delayMicros, gbits);
    }
}
