package io.nettysmc.agent.hooks;

import io.nettysmc.agent.emulation.KernelCalls;
import java.io.FileDescriptor;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;

/** The members of the JDK that the hooks use. The class fails to initialise if one is missing. */
final class JdkInternals {
    private static final int FIRST_TO_PARK_SELECTORS = 24;

    private static final VarHandle FD;
    private static final MethodHandle CHANNEL_FD;
    private static final MethodHandle EPOLL_FD;
    private static final Class<?> SOCKET_CHANNEL;
    private static final Class<?> SELECTOR;
    private static final MethodHandle NEW_RESET;
    private static final MethodHandle BEGIN_USE;
    private static final MethodHandle END_USE;
    private static final MethodHandle CURRENT_THREAD;
    private static final MethodHandle SIGNAL;
    private static final MethodHandle PARK_SELECTOR;

    static {
        try {
            SOCKET_CHANNEL = Class.forName("sun.nio.ch.SocketChannelImpl", false, null);
            SELECTOR = Class.forName("sun.nio.ch.EPollSelectorImpl", false, null);
            Class<?> reset = Class.forName("sun.net.ConnectionResetException", false, null);
            MethodType fromObject = MethodType.methodType(int.class, Object.class);
            FD = lookupIn(FileDescriptor.class).findVarHandle(FileDescriptor.class, "fd", int.class);
            CHANNEL_FD = lookupIn(SOCKET_CHANNEL)
                    .findGetter(SOCKET_CHANNEL, "fdVal", int.class)
                    .asType(fromObject);
            EPOLL_FD =
                    lookupIn(SELECTOR).findGetter(SELECTOR, "epfd", int.class).asType(fromObject);
            NEW_RESET = lookupIn(reset).findConstructor(reset, MethodType.methodType(void.class, String.class));

            Class<?> file = Class.forName("sun.nio.ch.FileChannelImpl", false, null);
            Class<?> users = Class.forName("sun.nio.ch.NativeThreadSet", false, null);
            MethodHandle usersOf = lookupIn(file).findGetter(file, "threads", users);
            MethodHandle add = lookupIn(users).findVirtual(users, "add", MethodType.methodType(int.class));
            MethodHandle remove =
                    lookupIn(users).findVirtual(users, "remove", MethodType.methodType(void.class, int.class));
            BEGIN_USE = MethodHandles.filterArguments(add, 0, usersOf).asType(fromObject);
            END_USE = MethodHandles.filterArguments(remove, 0, usersOf)
                    .asType(MethodType.methodType(void.class, Object.class, int.class));

            Class<?> thread = Class.forName("sun.nio.ch.NativeThread", false, null);
            CURRENT_THREAD = lookupIn(thread).findStatic(thread, "current", MethodType.methodType(long.class));
            SIGNAL = lookupIn(thread).findStatic(thread, "signal", MethodType.methodType(void.class, long.class));
            MethodType park = MethodType.methodType(void.class, int.class, long.class);
            PARK_SELECTOR = Runtime.version().feature() < FIRST_TO_PARK_SELECTORS
                    ? MethodHandles.empty(park)
                    : lookupIn(thread)
                            .findStatic(Class.forName("sun.nio.ch.Poller", false, null), "pollSelector", park);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.toString(), e);
        }
    }

    private JdkInternals() {}

    /** Initialises the class, and links the calls that precede any handling of faults, since linking allocates. */
    static void check() {
        numberOf(FileDescriptor.err);
        get(MethodHandles.empty(CHANNEL_FD.type()), FileDescriptor.err);
        descriptorOfSelector(FileDescriptor.err);
    }

    private static MethodHandles.Lookup lookupIn(Class<?> type) throws IllegalAccessException {
        return MethodHandles.privateLookupIn(type, MethodHandles.lookup());
    }

    static int numberOf(FileDescriptor descriptor) {
        return (int) FD.get(descriptor);
    }

    /** Returns -1 for anything but the JDK's own socket channel. */
    static int descriptorOfChannel(Object channel) {
        return SOCKET_CHANNEL.isInstance(channel) ? get(CHANNEL_FD, channel) : -1;
    }

    /** Returns -1 for a selector that does not use epoll. */
    static int descriptorOfSelector(Object selector) {
        return SELECTOR.isInstance(selector) ? get(EPOLL_FD, selector) : -1;
    }

    private static int get(MethodHandle getter, Object owner) {
        try {
            return (int) getter.invokeExact(owner);
        } catch (Throwable t) {
            throw new IllegalStateException("A getter cannot throw", t);
        }
    }

    /** Makes a close of the file channel wait for {@link #endUse}, as the channel's own methods do. */
    static int beginUse(Object file) throws Throwable {
        return (int) BEGIN_USE.invokeExact(file);
    }

    static void endUse(Object file, int use) throws Throwable {
        END_USE.invokeExact(file, use);
    }

    /** Parks a virtual thread until the epoll instance has events, for up to {@code nanos}. */
    static void parkSelector(int epoll, long nanos) throws IOException {
        try {
            PARK_SELECTOR.invokeExact(epoll, nanos == Long.MAX_VALUE ? 0 : nanos);
        } catch (IOException | RuntimeException | Error e) {
            throw e;
        } catch (Throwable t) {
            throw new IOException(t);
        }
    }

    /** The signal by which the JDK itself ends a blocked call, when another thread closes the socket. */
    static final class ThreadSignals implements KernelCalls.Signals {
        @Override
        public long currentThread() {
            try {
                return (long) CURRENT_THREAD.invokeExact();
            } catch (Throwable t) {
                throw new IllegalStateException("The thread has no native id", t);
            }
        }

        @Override
        public void signal(long thread) {
            try {
                SIGNAL.invokeExact(thread);
            } catch (Throwable ignored) {
                // The user has too many signals pending. The adoption is tried again.
            }
        }
    }

    /** The type by which a channel tells a reset from other errors, or {@code otherwise} if none can be made. */
    static IOException newReset(IOException otherwise) {
        try {
            return (IOException) NEW_RESET.invoke("Connection reset");
        } catch (Throwable t) {
            return otherwise;
        }
    }
}
