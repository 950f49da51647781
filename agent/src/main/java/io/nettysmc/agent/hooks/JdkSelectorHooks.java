package io.nettysmc.agent.hooks;

import io.nettysmc.agent.emulation.AppEpoll;
import io.nettysmc.agent.emulation.Controls;
import java.nio.channels.Selector;

/** The hooks in the JDK's selector. None throws. */
public final class JdkSelectorHooks {
    private static final int EPOLL_CTL_DEL = 2;

    /** The value of sun.nio.ch.IOStatus for a call that is to be made again. */
    private static final int INTERRUPTED = -3;

    private JdkSelectorHooks() {}

    public static void onKey(Object selector, Object channel) {
        int fd = JdkNumbers.ofChannel(channel);
        if (fd >= 0 && ((Selector) selector).isOpen()) {
            Controls.onRegistered(JdkNumbers.ofSelector(selector), fd);
        }
    }

    public static long control(int epoll, int operation, int fd, int mask) {
        return operation == EPOLL_CTL_DEL ? Controls.removeInterest(epoll, fd) : Controls.setInterest(epoll, fd, mask);
    }

    public static void afterEpollControl(long result, int epoll, int operation, int fd) {
        if (operation == EPOLL_CTL_DEL) {
            Controls.end(fd);
        } else {
            Controls.afterInterest(fd);
        }
    }

    /** A selection must not return early, so one that another thread's adoption has ended begins again. */
    public static int afterSelect(int count, int epoll, long events, int capacity, int millis) {
        if (count == 1 && AppEpoll.wasEndedByAdoption(epoll, events, count)) {
            return millis == 0 ? 0 : INTERRUPTED;
        }
        return count;
    }

    public static boolean beforeSelectorPark(int epoll) {
        return AppEpoll.beforePark(epoll);
    }

    /** The sleep of a virtual thread, which then looks for events again. So they may be dropped here. */
    public static void parkSelector(int epoll, long nanos) {
        try {
            if (AppEpoll.await(epoll, nanos == 0 ? -1 : nanos, limit -> JdkInternals.parkSelector(epoll, limit)) > 0) {
                AppEpoll.onWakeUp(epoll);
            }
        } catch (OutOfMemoryError ignored) {
            // It looks again at once.
        }
    }

    public static void onSelectorWoken(Object selector) {
        AppEpoll.onWakeUp(JdkNumbers.ofSelector(selector));
    }

    public static void onSelectorClose(Object selector) {
        AppEpoll.beforeClose(JdkNumbers.ofSelector(selector));
    }
}
