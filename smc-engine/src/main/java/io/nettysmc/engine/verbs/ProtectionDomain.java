package io.nettysmc.engine.verbs;

import com.ibm.disni.verbs.IbvMr;
import com.ibm.disni.verbs.IbvPd;
import com.ibm.disni.verbs.RdmaVerbs;
import com.ibm.disni.verbs.SVCRegMr;
import com.ibm.disni.verbs.impl.NatObject;
import io.nettysmc.engine.linux.Memory;
import java.io.Closeable;
import java.io.IOException;

/** A set of regions and queue pairs. A peer can reach only the regions of its own queue pair's domain. */
public final class ProtectionDomain implements Closeable {
    private final Device device;
    private final IbvPd domain;

    /** Regions and queue pairs, counted from before their making. Guarded by this, since any thread registers. */
    private int openChildren;

    ProtectionDomain(Device device, IbvPd domain) {
        this.device = device;
        this.domain = domain;
    }

    /**
     * Locks {@code memory} and lets the device use it. This is slow, so any thread may call it. The memory must stay
     * mapped until the region is closed.
     *
     * @throws VerbsException on failure; see {@link VerbsException#isMemlockFailure}
     */
    public MemoryRegion register(Memory memory, MemoryRegion.Access access) throws IOException {
        int remote = access == MemoryRegion.Access.REMOTE_WRITE ? IbvMr.IBV_ACCESS_REMOTE_WRITE : 0;
        SVCRegMr call = domain.regMr(memory.address(), memory.size(), IbvMr.IBV_ACCESS_LOCAL_WRITE | remote);
        addChild();
        try {
            return new MemoryRegion(this, memory, call.execute().getMr());
        } catch (IOException e) {
            childClosed();
            throw e;
        } finally {
            call.free();
        }
    }

    /**
     * Makes a reliable connected queue pair in the state INIT: receives can be posted at once. The two completion
     * queues may be the same.
     *
     * @param wanted lowered to what the device allows; see {@link QueuePair#capacity} for what it granted
     */
    public QueuePair newQueuePair(Port port, CompletionQueue sends, CompletionQueue receives, QueuePair.Capacity wanted)
            throws IOException {
        if (!port.device().equals(device.name()) || sends.device() != device || receives.device() != device) {
            throw new IllegalArgumentException("the port and the completion queues must belong to " + device.name());
        }
        addChild();
        try {
            return QueuePair.create(this, port, sends, receives, wanted.within(device.limits()));
        } catch (IOException e) {
            childClosed();
            throw e;
        }
    }

    long pointer() {
        return ((NatObject) domain).getObjId();
    }

    private synchronized void addChild() throws IOException {
        if (!domain.isOpen()) {
            throw new IOException("the protection domain is closed");
        }
        openChildren++;
    }

    synchronized void childClosed() {
        openChildren--;
    }

    /** Refuses while a region or a queue pair is open, or a registration is under way. */
    @Override
    public synchronized void close() throws IOException {
        if (openChildren > 0) {
            throw new IOException("the protection domain still has " + openChildren + " regions and queue pairs");
        }
        if (domain.isOpen()) {
            device.childClosed();
            RdmaVerbs.open().deallocPd(domain);
        }
    }
}
