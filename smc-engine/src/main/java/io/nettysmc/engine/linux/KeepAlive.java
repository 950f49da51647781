package io.nettysmc.engine.linux;

import java.io.IOException;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The options that decide when the kernel probes a connection and when it gives up, from the moment that the engine
 * needs values of its own. It keeps the application's, and gives the kernel what follows from both. Its
 * {@link SocketOptions} guards it.
 */
final class KeepAlive {
    // Three probes in a row may be lost, and the fourth still passes a NAT that forgets after 45 seconds.
    private static final int IDLE_SECONDS = 18;
    private static final int INTERVAL_SECONDS = 7;

    /**
     * The kernel counts TCP_USER_TIMEOUT from the last answer, and probes at whole seconds. This is the least that has
     * room for a second probe.
     */
    private static final int MIN_USER_TIMEOUT_MILLIS = 3000;

    /** The options with the kernel's limits, in the order in which they are set: the switch starts the timer. */
    enum Option {
        USER_TIMEOUT(SocketOptions.IPPROTO_TCP, SocketOptions.TCP_USER_TIMEOUT, 0, Integer.MAX_VALUE),
        IDLE(SocketOptions.IPPROTO_TCP, SocketOptions.TCP_KEEPIDLE, 1, Short.MAX_VALUE),
        INTERVAL(SocketOptions.IPPROTO_TCP, SocketOptions.TCP_KEEPINTVL, 1, Short.MAX_VALUE),
        COUNT(SocketOptions.IPPROTO_TCP, SocketOptions.TCP_KEEPCNT, 1, Byte.MAX_VALUE),
        ON(SocketOptions.SOL_SOCKET, SocketOptions.SO_KEEPALIVE, Integer.MIN_VALUE, Integer.MAX_VALUE);

        private static final Option[] ALL = values();

        private final int level;
        private final int number;
        private final int min;
        private final int max;

        Option(int level, int number, int min, int max) {
            this.level = level;
            this.number = number;
            this.min = min;
            this.max = max;
        }

        static @Nullable Option find(int level, int name) {
            for (Option option : ALL) {
                if (option.level == level && option.number == name) {
                    return option;
                }
            }
            return null;
        }
    }

    private final InetSocket socket;
    private final Map<Option, Integer> application = new EnumMap<>(Option.class);
    private boolean probing;
    private boolean userTimeoutSuspended;

    KeepAlive(InetSocket socket) throws IOException {
        this.socket = socket;
        for (Option option : Option.ALL) {
            application.put(option, SocketOptions.get(socket.fd(), option.level, option.number));
        }
    }

    /** The application's value. */
    int get(Option option) {
        return application.getOrDefault(option, 0);
    }

    /** Takes the application's value, or refuses it as the kernel would. */
    void set(Option option, int value) throws IOException {
        if (value < option.min || value > option.max) {
            throw new ErrnoException("setsockopt", ErrnoException.EINVAL);
        }
        application.put(option, option == Option.ON && value != 0 ? 1 : value);
        updateKernel();
    }

    void startProbing() throws IOException {
        if (!probing) {
            probing = true;
            updateKernel();
        }
    }

    void setUserTimeoutSuspended(boolean suspended) throws IOException {
        userTimeoutSuspended = suspended;
        updateKernel(Option.USER_TIMEOUT);
    }

    /** Gives the kernel the application's values. */
    void restore() throws IOException {
        probing = false;
        userTimeoutSuspended = false;
        updateKernel();
    }

    private void updateKernel() throws IOException {
        for (Option option : Option.ALL) {
            updateKernel(option);
        }
    }

    private void updateKernel(Option option) throws IOException {
        Syscalls.check("setsockopt", Syscalls.setsockopt(socket.fd(), option.level, option.number, inKernel(option)));
    }

    private int inKernel(Option option) {
        if (option == Option.USER_TIMEOUT && userTimeoutSuspended) {
            return 0;
        }
        if (!probing) {
            return get(option);
        }
        return switch (option) {
            case USER_TIMEOUT -> get(option) == 0 ? 0 : Math.max(get(option), MIN_USER_TIMEOUT_MILLIS);
            case IDLE -> seconds(option, IDLE_SECONDS);
            case INTERVAL -> seconds(option, INTERVAL_SECONDS);
            case COUNT -> count();
            case ON -> 1;
        };
    }

    /** The engine's time, unless the application's is shorter, or three probes would not fit TCP_USER_TIMEOUT. */
    private int seconds(Option option, int own) {
        int seconds = get(Option.ON) == 0 ? own : Math.min(own, get(option));
        int timeout = get(Option.USER_TIMEOUT);
        return timeout == 0 ? seconds : Math.min(seconds, Math.max(1, timeout / 4000));
    }

    /**
     * Enough probes to give up when the application's own would have. The most that the kernel allows take about as
     * long as it retransmits data, which is a quarter of an hour.
     */
    private int count() {
        if (get(Option.ON) == 0) {
            return Option.COUNT.max;
        }
        int interval = inKernel(Option.INTERVAL);
        int patience = get(Option.IDLE) + get(Option.INTERVAL) * get(Option.COUNT) - inKernel(Option.IDLE);
        return Math.min(Option.COUNT.max, (patience + interval - 1) / interval);
    }
}
