package io.nettysmc.engine.simulation;

import static io.nettysmc.engine.simulation.World.check;

import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.verbs.Completions;
import io.nettysmc.engine.verbs.Endpoint;
import io.nettysmc.engine.verbs.MessageLayout;
import io.nettysmc.engine.verbs.Post;
import io.nettysmc.engine.verbs.Region;
import io.nettysmc.engine.wire.Cdc;
import io.nettysmc.engine.wire.LinkEnd;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A reliable connection's queue pair. Each request arrives in a step of its own, and is acknowledged in a later one, so
 * a path can be cut between any two. Memory is read as late as a device may read it. What would make a real device fail
 * the link, such as a wrong key or a missing receive, fails the scenario.
 */
final class SimulatedEndpoint implements Endpoint {
    private static final int RETRIES_EXCEEDED = 12;

    private enum State {
        NEW,
        CONNECTED,
        ERROR,
        CLOSED
    }

    /** A write, a message if there is no {@code source}, or a probe if there is neither that nor a length. */
    private record Request(long id, int flags, Key source, int offset, int length, long address, int rkey) {}

    final SimulatedAdapters adapters;

    private final World world;
    private final Memory messages;
    private final MessageLayout layout;
    private final int number;
    private final int numBatches;
    private final SimulatedCompletions completions;
    private final List<Slot> slots = new ArrayList<>();
    private final Map<Integer, Key> keys = new HashMap<>();
    private final Queue<Request> posted = new ArrayDeque<>();
    private final Queue<Request> unacknowledged = new ArrayDeque<>();
    private final Queue<Integer> receives = new ArrayDeque<>();
    private State state = State.NEW;
    private SimulatedEndpoint peer;
    private Consumer<String> listener = event -> {};
    private boolean cut;
    private boolean deviceLost;
    private int lastKey;

    SimulatedEndpoint(SimulatedAdapters adapters, Memory messages, MessageLayout layout) {
        this.adapters = adapters;
        this.world = adapters.world;
        this.messages = messages;
        this.layout = layout;
        adapters.network.add(this);
        number = adapters.network.size();
        numBatches = world.pick(4, layout.receives() / layout.receiveBatch());
        completions = new SimulatedCompletions(adapters, number);
        for (int i = world.pick(2, 5, layout.slots()); i > 0; i--) {
            slots.add(new Slot(layout.slotOffset(slots.size())));
        }
        world.step(this, "deliver", () -> !posted.isEmpty() && reachesPeer(), this::deliver);
        world.step(this, "take an ACK", () -> !unacknowledged.isEmpty() && !cut && !peer.cut, this::onAck);
        world.step(
                this,
                "run out of retries",
                () -> !(posted.isEmpty() && unacknowledged.isEmpty()) && !reachesPeer(),
                this::timeOut);
    }

    private boolean reachesPeer() {
        return !cut && !peer.cut && peer.state == State.CONNECTED && peer.peer == this;
    }

    boolean isOpen() {
        return state != State.CLOSED;
    }

    List<Integer> regionSizes() {
        return keys.values().stream().map(key -> key.memory.size()).toList();
    }

    /** Whether nothing can pass any more, and this end has yet to find out. */
    boolean isUnaware() {
        return state == State.CONNECTED && !reachesPeer();
    }

    /** From now on packets are lost, which only sending shows. */
    void cutPath() {
        world.log(this, "path cut", 0);
        cut = true;
    }

    /** The device says that it has failed, and registers no more memory. */
    void loseDevice() {
        cutPath();
        deviceLost = true;
        listener.accept("the device reported DEVICE_FATAL");
    }

    private void deliver() {
        Request request = posted.remove();
        unacknowledged.add(request);
        if (request.source != null) {
            peer.onWrite(request);
        } else if (request.length > 0) {
            peer.onMessage(request, messages);
        }
    }

    private void onWrite(Request write) {
        Key target = keys.get(write.rkey);
        check(write.source.isValid(), "a write's source was freed before it completed");
        check(target != null && target.access == Region.Access.REMOTE_WRITE, "a write has a wrong key");
        long offset = write.address - target.address();
        check(offset >= 0 && offset + write.length <= target.memory.size(), "a write lies outside its region");
        target.memory.buffer().put((int) offset, write.source.memory.buffer(), write.offset, write.length);
    }

    private void onMessage(Request message, Memory source) {
        check(!receives.isEmpty(), "a message found no receive");
        int receive = receives.remove();
        messages.buffer().put(layout.receiveOffset(receive), source.buffer(), message.offset, message.length);
        completions.add(
                MessageLayout.FIRST_RECEIVE_ID + receive,
                Completions.SUCCESS,
                message.length,
                (message.flags & Post.SOLICITED) != 0);
    }

    private void onAck() {
        Request request = unacknowledged.remove();
        if ((request.flags & Post.SIGNALLED) != 0) {
            completions.add(request.id, Completions.SUCCESS, 0, false);
        }
    }

    private void timeOut() {
        completions.add((unacknowledged.isEmpty() ? posted : unacknowledged).remove().id, RETRIES_EXCEEDED, 0, false);
        toError();
    }

    @Override
    public void toError() {
        state = state == State.CLOSED ? state : State.ERROR;
        Stream.concat(unacknowledged.stream(), posted.stream()).forEach(request -> flush(request.id));
        receives.forEach(receive -> flush(MessageLayout.FIRST_RECEIVE_ID + receive));
        unacknowledged.clear();
        posted.clear();
        receives.clear();
    }

    private void flush(long id) {
        completions.add(id, Completions.FLUSHED, 0, false);
    }

    private void post(List<Request> requests) throws IOException {
        check(state == State.CONNECTED || state == State.ERROR, "a post to a queue pair that is " + state);
        adapters.mayFail("post");
        posted.addAll(requests);
        check(
                posted.size() + unacknowledged.size() <= slots.size() * Post.MAX_REQUESTS + 1,
                "the send queue overflows");
        if (state == State.ERROR) {
            toError();
        }
        world.preempt();
    }

    @Override
    public int qpNumber() {
        return number;
    }

    @Override
    public List<? extends Post> slots() {
        return slots;
    }

    @Override
    public int numReceiveBatches() {
        return numBatches;
    }

    @Override
    public void postReceives(int batch) throws IOException {
        adapters.mayFail("receive");
        for (int i = 0; i < layout.receiveBatch(); i++) {
            receives.add(batch * layout.receiveBatch() + i);
        }
        if (state == State.ERROR) {
            toError();
        }
    }

    @Override
    public Completions completions() {
        return completions;
    }

    @Override
    public void onFailure(Consumer<String> subscriber) {
        listener = subscriber;
    }

    @Override
    public Region register(Memory memory, Region.Access access) throws IOException {
        adapters.mayFail("register");
        if (deviceLost || state == State.CLOSED) {
            throw new IOException("the device is gone");
        }
        if (memory.size() > adapters.largestRegion) {
            throw new IOException("the memory cannot be locked");
        }
        Key key = new Key(memory, access, 1000 * number + ++lastKey);
        keys.put(key.number, key);
        return key;
    }

    @Override
    public void connect(LinkEnd target, int psn, Tuning tuning) throws IOException {
        adapters.mayFail("connect");
        peer = adapters.network.get(target.qpNumber() - 1);
        state = state == State.NEW ? State.CONNECTED : state;
    }

    @Override
    public void close() {
        check(keys.isEmpty(), "a queue pair was closed before its regions");
        state = State.CLOSED;
        toError();
    }

    @Override
    public String toString() {
        return adapters.machine + "'s queue pair " + number;
    }

    private final class Key implements Region {
        final Memory memory;
        final Region.Access access;
        final int number;

        Key(Memory memory, Region.Access access, int number) {
            this.memory = memory;
            this.access = access;
            this.number = number;
        }

        boolean isValid() {
            return keys.containsKey(number);
        }

        @Override
        public Memory memory() {
            return memory;
        }

        @Override
        public int lkey() {
            return number;
        }

        @Override
        public int rkey() {
            return number;
        }

        @Override
        public void close() {
            keys.remove(number);
        }
    }

    private final class Slot implements Post {
        private final int messageOffset;
        private final List<Request> staged = new ArrayList<>();

        Slot(int messageOffset) {
            this.messageOffset = messageOffset;
        }

        @Override
        public Post write(Region source, int offset, int length, long remoteAddress, int rkey) {
            check(keys.get(source.lkey()) == source && length > 0, "a write is empty, or from another link's region");
            staged.add(new Request(0, 0, (Key) source, offset, length, remoteAddress, rkey));
            return this;
        }

        @Override
        public int send(int length, long wrId, int flags) throws IOException {
            int written = staged.stream().mapToInt(Request::length).sum();
            check(written == 0 || written > Cdc.MAX_PAYLOAD, "a small message takes more than one work request");
            check(length <= layout.messageSize(), "a message is longer than its slot");
            staged.add(new Request(wrId, flags, null, messageOffset, length, 0, 0));
            List<Request> requests = List.copyOf(staged);
            staged.clear();
            post(requests);
            return requests.size();
        }

        @Override
        public void probe(long wrId) throws IOException {
            post(List.of(new Request(wrId, Post.SIGNALLED, null, 0, 0, 0, 0)));
        }
    }
}
