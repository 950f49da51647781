package io.nettysmc.engine.verbs;

import com.ibm.disni.verbs.IbvMr;
import com.ibm.disni.verbs.IbvPd;
import com.ibm.disni.verbs.IbvRecvWR;
import com.ibm.disni.verbs.IbvSge;
import com.ibm.disni.verbs.RdmaVerbs;
import com.ibm.disni.verbs.SVCPostRecv;
import com.ibm.disni.verbs.SVCRegMr;
import com.ibm.disni.verbs.impl.NatIbvQP;
import com.ibm.disni.verbs.impl.NatObject;
import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.wire.InfiniBandAddress;
import io.nettysmc.engine.wire.LinkEnd;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import java.util.stream.IntStream;

/**
 * An endpoint on a real device. It has a protection domain to itself, so that its peer can reach no other's rings, and
 * a completion queue, so that this can be sized never to overrun.
 */
final class QueuePair implements Endpoint {
    /** What a request should be able to carry in itself, which saves the device a read of memory. */
    static final int INLINE_BYTES = 236;

    /** What is asked for after a refusal. Several adapters allow this, or little more. */
    private static final int FEWER_INLINE_BYTES = 96;

    private static final int HOP_LIMIT = 64;

    /** 0.06 ms: how long a peer is told to wait when it finds no receive posted. */
    private static final int RNR_TIMER = 5;

    /** What the device has granted, which may be more or less than was wanted. */
    final Capacity capacity;

    /** What {@link #close} must close, newest first. */
    private final Deque<Closeable> parts = new ArrayDeque<>();

    private final Port port;
    private final Device device;
    private final IbvPd domain;
    private final CompletionQueue completions;
    private final NatIbvQP pair;
    private final int number;
    private final List<SendSlot> slots = new ArrayList<>();
    private final List<SVCPostRecv> batches = new ArrayList<>();
    private final ObjLongConsumer<DeviceFailure> failures = this::onDeviceFailure;
    private volatile Consumer<String> listener = what -> {};
    private volatile boolean closed;

    /** The depths are in work requests. An unsignalled one keeps its place until a later completion is polled. */
    record Capacity(int sendDepth, int receiveDepth, int inlineBytes) {}

    QueuePair(Port port, Object loop, Memory messages, MessageLayout layout, int inlineBytes) throws IOException {
        this.port = port;
        try {
            device = keep(Device.acquire(port.device()));
            CompletionChannel channel = device.acquireChannel(loop);
            parts.push(() -> device.releaseChannel(channel));
            domain = device.context.allocPd();
            parts.push(() -> RdmaVerbs.open().deallocPd(domain));
            // After a failure every request completes, signalled or not. One more is the keep-alive.
            int sendDepth = layout.slots() * Post.MAX_REQUESTS + 1;
            completions = keep(new CompletionQueue(device, channel, sendDepth + layout.receives()));
            Region region = register(messages, Region.Access.LOCAL);
            int[] sizes = {
                Math.min(sendDepth, device.limits.queueDepth()),
                Math.min(layout.receives(), device.limits.queueDepth()),
                inlineBytes
            };
            long pointer = create(sizes);
            parts.push(() -> Native.destroyQp(pointer));
            // DiSNI's dispatcher has no public constructor, and is used only for a getter that is never called.
            pair = new NatIbvQP(pointer, null);
            parts.push(pair::close);
            capacity = new Capacity(sizes[0], sizes[1], sizes[2]);
            number = Native.qpNumber(pointer);
            Native.toInit(pointer, port.number(), port.pkeyIndex());
            parts.push(() -> device.listeners.remove(failures));
            device.listeners.add(failures);
            prepareRequests(region, layout);
        } catch (IOException | RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    private <T extends Closeable> T keep(T part) {
        parts.push(part);
        return part;
    }

    /** The only way to learn a device's inline limit is to be refused. */
    private long create(int[] sizes) throws IOException {
        for (; ; sizes[2] = Math.min(sizes[2] / 2, FEWER_INLINE_BYTES)) {
            try {
                return Native.createQp(((NatObject) domain).getObjId(), completions.id(), sizes);
            } catch (VerbsException e) {
                if (sizes[2] == 0) {
                    throw e;
                }
            }
        }
    }

    private void prepareRequests(Region region, MessageLayout layout) throws IOException {
        int entries = Native.cqSize(completions.id());
        int receives = Math.min(layout.receives(), Math.min(capacity.receiveDepth, entries / 2));
        int requests = Math.min(capacity.sendDepth, entries - receives);
        for (int i = 0; i < Math.min(layout.slots(), (requests - 1) / Post.MAX_REQUESTS); i++) {
            slots.add(new SendSlot(pair, capacity.inlineBytes, region, layout.slotOffset(i)));
        }
        for (int first = 0; first + layout.receiveBatch() <= receives; first += layout.receiveBatch()) {
            IntStream batch = IntStream.range(first, first + layout.receiveBatch());
            batches.add(pair.postRecv(
                    batch.mapToObj(i -> receive(region, layout, i)).toList(), null));
        }
    }

    @SuppressWarnings("JdkObsolete") // DiSNI asks for a LinkedList.
    private static IbvRecvWR receive(Region region, MessageLayout layout, int index) {
        IbvSge segment = new IbvSge();
        segment.setAddr(region.addressOf(layout.receiveOffset(index), layout.messageSize()));
        segment.setLength(layout.messageSize());
        segment.setLkey(region.lkey());
        IbvRecvWR request = new IbvRecvWR();
        request.setWr_id(MessageLayout.FIRST_RECEIVE_ID + index);
        request.setSg_list(new LinkedList<>(List.of(segment)));
        return request;
    }

    @Override
    public int qpNumber() {
        return number;
    }

    @Override
    public List<SendSlot> slots() {
        return slots;
    }

    @Override
    public int numReceiveBatches() {
        return batches.size();
    }

    @Override
    public void postReceives(int batch) throws IOException {
        batches.get(batch).execute();
    }

    @Override
    public Completions completions() {
        return completions;
    }

    @Override
    public void onFailure(Consumer<String> newListener) {
        listener = newListener;
    }

    private void onDeviceFailure(DeviceFailure failure, long element) {
        if (failure.ends(element, pair.getObjId(), completions.id(), port.number())) {
            listener.accept(port.device() + " reported " + failure);
        }
    }

    @Override
    public Region register(Memory memory, Region.Access access) throws IOException {
        checkOpen();
        SVCRegMr call = domain.regMr(memory.address(), memory.size(), access.flags);
        try {
            IbvMr region = call.execute().getMr();
            return keep(new MemoryRegion(memory, region.getLkey(), region.getRkey(), region, parts));
        } finally {
            call.free();
        }
    }

    /** It is closed by its user or with the endpoint, whichever comes first. */
    private record MemoryRegion(Memory memory, int lkey, int rkey, IbvMr region, Deque<Closeable> parts)
            implements Region {
        @Override
        public void close() throws IOException {
            parts.removeIf(part -> part == this);
            if (region.isOpen()) {
                region.deregMr().execute();
            }
        }
    }

    @Override
    public void connect(LinkEnd peer, int psn, Tuning tuning) throws IOException {
        checkOpen();
        InfiniBandAddress here = port.infiniBand();
        InfiniBandAddress there = InfiniBandAddress.ofMac(peer.mac());
        Native.toReadyToReceive(
                pair.getObjId(),
                port.number(),
                here == null || there == null || here.needsGlobalHeader() || there.needsGlobalHeader(),
                port.gidIndex(),
                Ports.gidBytes(peer.gid()),
                there == null ? 0 : there.lid(),
                peer.qpNumber(),
                peer.psn(),
                Math.min(peer.mtuCode(), port.mtuCode()),
                RNR_TIMER,
                HOP_LIMIT,
                tuning.trafficClass(),
                tuning.serviceLevel());
        Native.toReadyToSend(pair.getObjId(), psn, tuning.ackTimeout(), tuning.retries(), tuning.rnrRetries());
    }

    /** The lock keeps another thread from destroying the pair meanwhile. */
    @Override
    public synchronized void toError() throws IOException {
        checkOpen();
        Native.toError(pair.getObjId());
    }

    private void checkOpen() throws IOException {
        if (closed) {
            throw new IOException("the queue pair is closed");
        }
    }

    /** Closes every part, and throws the first failure. Once this returns, the device touches no memory for it. */
    @Override
    public synchronized void close() throws IOException {
        closed = true;
        IOException failure = null;
        while (!parts.isEmpty()) {
            try {
                parts.pop().close();
            } catch (IOException e) {
                failure = failure == null ? e : failure;
            }
        }
        if (failure != null) {
            throw failure;
        }
    }
}
