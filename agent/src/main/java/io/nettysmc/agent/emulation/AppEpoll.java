package io.nettysmc.agent.emulation;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.SmcLoop;
import io.nettysmc.engine.linux.ErrnoException;
import io.nettysmc.engine.linux.ForeignEpoll;
import io.nettysmc.engine.linux.InetSocket;
import io.nettysmc.engine.loop.Tasks;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * One of the application's epoll instances, and the engine's loop that runs in its waits. Adopted sockets are taken out
 * of it, and it is itself watched by that loop.
 *
 * <p>A program may use a socket from any thread, so the loop belongs to whichever holds the lock. The waiting thread
 * holds it while it sleeps, and is woken to let another in. No thread holds two such locks.
 */
final class AppEpoll implements Tasks {
    /** The time-out of a wait that has none. */
    static final long FOR_EVER = -1;

    private final ForeignEpoll kernel;
    private final ReentrantLock lock = new ReentrantLock(true);
    private final AtomicInteger numContenders = new AtomicInteger();
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();

    /** Sockets to adopt, or to bring here, at the next wait. */
    private final Queue<AppSocket> expected = new ConcurrentLinkedQueue<>();

    private volatile @Nullable SmcLoop loop;
    private volatile @Nullable Thread waiter;
    private volatile boolean suitable;
    private volatile boolean kernelReady;
    private volatile boolean ended;

    // Guarded by the lock.
    private final ArrayList<Registration> listed = new ArrayList<>();
    private SmcLoop.@Nullable Watch kernelWatch;
    private boolean closed;
    private final Set<Registration> sockets = new HashSet<>();
    private long timeout;
    private long deadline;
    private long numTurns;
    private long turnsAtLastCheck;

    AppEpoll(int fd) {
        this.kernel = new ForeignEpoll(fd);
    }

    void lock() {
        if (!lock.tryLock()) {
            // Counted before the wake-up, so that the waiter either sees the count or is woken.
            numContenders.incrementAndGet();
            try {
                wakeLoop();
                lock.lock();
            } finally {
                numContenders.decrementAndGet();
            }
        }
    }

    void unlock() {
        lock.unlock();
    }

    private void wakeLoop() {
        SmcLoop current = loop;
        if (current != null) {
            current.wakeUp();
        }
    }

    /** Runs {@code task} under the lock, in the next turn. Any thread. */
    void execute(Runnable task) {
        if (ended) {
            throw new RejectedExecutionException("The loop has ended");
        }
        tasks.add(task);
        wakeLoop();
    }

    void expect(AppSocket socket) {
        expected.add(socket);
    }

    /** Whether the caller is the thread that waits here, and waits in a way that the hooks can end. */
    boolean acceptsFromThisThread() {
        if (waiter == null) {
            noteWaiter(); // Netty registers a channel on its loop, which may not have waited yet.
        }
        return suitable && waiter == Thread.currentThread();
    }

    /**
     * Notes the calling thread, and whether it sleeps in this epoll instance. A virtual thread sleeps in the JDK's
     * poller instead, and a handler that an SMC loop runs sleeps in that loop.
     */
    private void noteWaiter() {
        suitable = !Thread.currentThread().getClass().getName().equals("java.lang.VirtualThread")
                && StackWalker.getInstance()
                        .walk(frames ->
                                frames.noneMatch(frame -> frame.getClassName().endsWith("smc.channel.OtherChannels")));
        waiter = Thread.currentThread();
    }

    void beforeWait() {
        if (waiter != Thread.currentThread()) {
            noteWaiter();
        }
        for (AppSocket socket; (socket = expected.poll()) != null; ) {
            try {
                socket.settle(this);
            } catch (Throwable t) {
                socket.onFault(t);
            }
        }
    }

    /** Whether a wait must be {@link #await}. */
    boolean hasLoop() {
        return loop != null;
    }

    /** Keeps the loop for one more socket. Under the lock. */
    SmcLoop retain(Registration socket) throws IOException {
        SmcLoop current = prepare();
        listed.ensureCapacity(sockets.size() + 1); // Even on a full heap, a socket can then report its failure.
        sockets.add(socket);
        return current;
    }

    /** Returns the loop, having made it if need be. Under the lock. */
    SmcLoop prepare() throws IOException {
        if (closed) {
            throw new ErrnoException("epoll", ErrnoException.EBADF);
        }
        SmcLoop current = loop;
        if (current == null) {
            current = requireNonNull(Engine.get()).newLoop(this::execute, lock::isHeldByCurrentThread);
            try {
                kernelWatch = current.newWatch(kernel.fd(), () -> kernelReady = true);
                kernelWatch.setEvents(ForeignEpoll.READABLE);
                BackgroundDriver.watch(this);
            } catch (Throwable e) {
                current.close(System.nanoTime());
                throw e;
            }
            loop = current;
        }
        return current;
    }

    /** Under the lock. */
    void release(Registration socket) {
        sockets.remove(socket);
        if (socket.listed) {
            socket.listed = false;
            listed.remove(socket);
        }
    }

    void addToKernel(InetSocket socket, int mask) throws IOException {
        socket.addTo(kernel, mask);
    }

    void removeFromKernel(int fd) {
        kernel.delete(fd);
    }

    /** Has the next wait ask the socket for its events. Under the lock. */
    void list(Registration socket) {
        if (!socket.listed) {
            listed.add(socket);
            socket.listed = true;
        }
    }

    void onWakeUp() {
        kernelReady = true;
    }

    /** As epoll_wait. It returns 0 only when the time is up, since Netty rebuilds a selector that does so early. */
    int await(long address, int capacity, long timeoutNanos) throws IOException {
        long end = timeoutNanos > 0 ? System.nanoTime() + timeoutNanos : 0;
        while (true) {
            lock.lock();
            try {
                unlistIdle();
                turn(timeoutNanos, end);
                int count = collect(address, capacity);
                if (count > 0 || closed || timeoutNanos == 0 || (timeoutNanos > 0 && System.nanoTime() - end >= 0)) {
                    return count;
                }
            } finally {
                lock.unlock();
            }
        }
    }

    private void turn(long timeoutNanos, long end) {
        timeout = timeoutNanos;
        deadline = end;
        numTurns++;
        for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
            try {
                task.run();
            } catch (Throwable t) {
                Fault.TURN_REPEATED.tell(t);
            }
        }
        requireNonNull(loop).run(this);
    }

    private void unlistIdle() {
        int kept = 0;
        for (int i = 0; i < listed.size(); i++) {
            Registration socket = listed.get(i);
            socket.listed = socket.events() != 0;
            if (socket.listed && kept++ != i) {
                listed.set(kept - 1, socket);
            }
        }
        while (listed.size() > kept) {
            listed.remove(listed.size() - 1);
        }
    }

    private int collect(long address, int capacity) throws IOException {
        int count = 0;
        if (kernelReady && !closed) { // Once it is closed, its number may be another's.
            kernelReady = false;
            count = kernel.collect(address, capacity);
        }
        int asked = 0;
        for (; asked < listed.size() && count < capacity; asked++) {
            Registration socket = listed.get(asked);
            int events = socket.takeEvents();
            if (events != 0) {
                ForeignEpoll.putEvent(address, count++, events, socket.fd);
            }
        }
        if (asked < listed.size()) {
            Collections.rotate(listed, -asked); // Those that found no room come first next time.
        }
        return count;
    }

    @Override
    public boolean canBlock() {
        return timeout != 0 && listed.isEmpty() && !kernelReady && numContenders.get() == 0 && tasks.isEmpty();
    }

    @Override
    public long delayNanos(long now) {
        return timeout == FOR_EVER ? NONE : deadline - now;
    }

    /** Takes one turn that does not wait, unless another thread is at work here. Any thread. */
    void help() {
        if (lock.tryLock()) {
            try {
                if (!ended && loop != null) {
                    turn(0, 0);
                }
            } finally {
                lock.unlock();
            }
        }
    }

    void onClosed() {
        lock();
        try {
            closed = true;
            if (kernelWatch != null) {
                kernelWatch.cancel();
            }
        } finally {
            unlock();
        }
    }

    /** The process is ending. The lock is kept for good, so that threads which still run meet no closed socket. */
    void beginExit() {
        lock();
        if (!ended) {
            List.copyOf(sockets).forEach(Registration::closeForExit);
        }
    }

    /** Follows {@link #beginExit}. Returns whether the kernel or the peer has all that was written. */
    boolean stepExit() {
        help();
        return ended || !requireNonNull(loop).isDraining();
    }

    /**
     * For the {@link BackgroundDriver}: turns the loop if no thread has since the last call, and ends it once it
     * is no longer needed. Returns whether it has ended.
     */
    boolean check() {
        if (!lock.tryLock()) {
            return false;
        }
        try {
            if (numTurns == turnsAtLastCheck) {
                turn(0, 0);
            }
            turnsAtLastCheck = numTurns;
            if (closed
                    && sockets.isEmpty()
                    && tasks.isEmpty()
                    && !requireNonNull(loop).isDraining()) {
                ended = true;
                loop.close(System.nanoTime());
            }
            return ended;
        } finally {
            lock.unlock();
        }
    }
}
