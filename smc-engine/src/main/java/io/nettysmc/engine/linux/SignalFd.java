package io.nettysmc.engine.linux;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * An eventfd that nobody writes, through which several epoll instances are {@linkplain Epoll#signal signalled}. Any
 * thread.
 */
final class SignalFd {
    /**
     * Linux refuses to nest an instance once too many paths lead to a file in it: 500 through two instances, and 50
     * through four, as when a virtual thread waits in a selector.
     */
    private static final int MAX_SHARERS = 32;

    /** The class's lock guards this, and the fields of its elements. */
    private static final List<SignalFd> OPEN = new ArrayList<>();

    final int fd;

    private int numSharers;
    private boolean kept;

    private SignalFd(int fd) {
        this.fd = fd;
    }

    /** Returns one for a further instance. Once it has been taken {@code forGood}, its number is never freed. */
    static synchronized SignalFd share(boolean forGood) throws IOException {
        SignalFd shared = withRoom();
        shared.numSharers++;
        shared.kept |= forGood;
        return shared;
    }

    private static SignalFd withRoom() throws IOException {
        for (SignalFd open : OPEN) {
            if (open.numSharers < MAX_SHARERS) {
                return open;
            }
        }
        try (Rollback rollback = new Rollback()) {
            SignalFd made = new SignalFd(rollback.hold(Syscalls.check("eventfd", Syscalls.eventfd()), Linux::close));
            OPEN.add(made);
            rollback.commit();
            return made;
        }
    }

    static synchronized void unshare(SignalFd shared) {
        if (--shared.numSharers == 0 && !shared.kept) {
            OPEN.remove(shared);
            Linux.close(shared.fd);
        }
    }
}
