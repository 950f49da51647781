package io.nettysmc.engine.settings;

import java.io.File;

/**
 * The ring memory of a process that was given no {@code memoryBudget}. Without swap the kernel cannot reclaim rings, so
 * too many would get the process killed.
 *
 * @param memory what the process can have, in bytes
 * @param heap the largest that its heap can become
 */
public record DefaultBudget(long memory, long heap) {
    /** Only a large memory gives more than this. */
    private static final long USUAL_MOST = 512L << 20;

    /** For classes, compiled code and stacks. The collector's tables take a further part of the heap's size. */
    private static final long JVM_BYTES = 128L << 20;

    private static final long MIB = 1 << 20;

    private static final DefaultBudget OF_PROCESS =
            of(new File("/"), Runtime.getRuntime().maxMemory());

    /**
     * How many shared files the process may map, whatever its budgets. It is half of {@code vm.max_map_count}, since
     * the JVM dies if a mapping of its own fails.
     */
    public static final long MAPPINGS = MemoryLimit.readMappings(new File("/")) / 2;

    /** Initialises this class, which reads files. A loop should not do that. */
    public static void prepare() {}

    public static DefaultBudget ofProcess() {
        return OF_PROCESS;
    }

    /** Where nothing tells the limit, the heap is taken to fill it. */
    static DefaultBudget of(File root, long heap) {
        long limit = MemoryLimit.read(root);
        return new DefaultBudget(limit == MemoryLimit.UNKNOWN ? heap : limit, heap);
    }

    /**
     * A quarter of what the JVM leaves, since direct buffers and other processes need that too. Where it leaves
     * nothing, a sixty-fourth of the memory: on TCP, the same connections' buffers could be charged as much. A
     * large host may be shared by many processes that have no limit, so each takes only a thirty-second of it.
     */
    public long bytes() {
        long usable = Math.min(heap, memory);
        long spare = memory - usable - usable / 8 - JVM_BYTES;
        return Math.min(Math.max(USUAL_MOST, memory / 32), Math.max(spare / 4, memory / 64)) / MIB * MIB;
    }

    /** Where the budget comes from, as a phrase. */
    public String explain() {
        return bytes() / MIB + " MiB, from " + memory / MIB + " MiB of memory and a heap of up to " + heap / MIB
                + " MiB";
    }
}
