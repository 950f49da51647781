package io.nettysmc.agent.hooks;

import io.nettysmc.agent.emulation.Descriptors;
import io.nettysmc.agent.emulation.Options;
import io.nettysmc.agent.emulation.Streams;
import io.nettysmc.engine.linux.SocketOptions;
import io.nettysmc.engine.shared.SharedSocket;
import java.io.FileDescriptor;
import java.io.IOException;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * The hooks under socket options. The engine takes note of some, and {@linkplain SocketOptions#isKeptApart keeps others
 * apart} from the kernel's: a value that is set goes to the engine instead, and one that was read is replaced. Whatever
 * fails here is left to the original call, so that the program gets the error that it would have. None throws.
 */
public final class OptionHooks {
    private static final int OTHER = -1;

    /** The JDK cuts a longer SO_LINGER to this. */
    private static final int MAX_LINGER = 65_535;

    private OptionHooks() {}

    public static void onOption(int fd, int level, int name, int value) {
        Options.onSet(fd, level, name, value);
    }

    public static void onRawOption(int fd, int level, int name) {
        Options.onSetRaw(fd, level, name);
    }

    /** The JDK has set an option. It also turns SO_LINGER off before it leaves a close to the selector's thread. */
    public static void onChannelOption(FileDescriptor fd, SocketOption<?> option, Object value) {
        if (!JdkNumbers.areKnown() || !(value instanceof Integer number)) {
            return;
        }
        if (option == StandardSocketOptions.SO_SNDBUF) {
            onOption(JdkNumbers.of(fd), SocketOptions.SOL_SOCKET, SocketOptions.SO_SNDBUF, number);
        } else if (option == StandardSocketOptions.SO_RCVBUF) {
            onOption(JdkNumbers.of(fd), SocketOptions.SOL_SOCKET, SocketOptions.SO_RCVBUF, number);
        } else if (option == StandardSocketOptions.SO_LINGER) {
            onOption(
                    JdkNumbers.of(fd), SocketOptions.SOL_SOCKET, SocketOptions.SO_LINGER, Math.min(number, MAX_LINGER));
        }
    }

    private static boolean isAdopted(int fd) {
        return Streams.adopted(fd) != null;
    }

    private static SocketOptions optionsOf(int fd) throws IOException {
        SharedSocket socket = Streams.adopted(fd);
        if (socket == null) {
            throw new IOException("Another thread has just closed the socket, or given it back");
        }
        return socket.options();
    }

    private static boolean isEngines(int fd, int level, int name) {
        return isAdopted(fd) && SocketOptions.isKeptApart(level, name);
    }

    /** Returns whether the engine has taken the value, so that the kernel must not get it. */
    public static boolean trySetOption(int fd, int level, int name, int value) {
        try {
            if (!isEngines(fd, level, name)) {
                return false;
            }
            optionsOf(fd).set(level, name, value);
            Options.onSet(fd, level, name, value);
            return true;
        } catch (IOException e) {
            return false;
        } catch (Throwable t) {
            return Descriptors.onFault(fd, t);
        }
    }

    public static boolean trySetOptionInArray(int fd, int level, int name, byte[] array, int offset, int length) {
        try {
            return isEngines(fd, level, name) && trySet(fd, level, name, ByteBuffer.wrap(array, offset, length));
        } catch (Throwable t) {
            return Descriptors.onFault(fd, t);
        }
    }

    public static boolean trySetOptionAtAddress(int fd, int level, int name, long address, int length) {
        try {
            return isEngines(fd, level, name) && trySet(fd, level, name, SocketOptions.valueAt(address, length));
        } catch (Throwable t) {
            return Descriptors.onFault(fd, t);
        }
    }

    private static boolean trySet(int fd, int level, int name, ByteBuffer value) {
        return value.remaining() >= Integer.BYTES
                && trySetOption(
                        fd, level, name, value.order(ByteOrder.nativeOrder()).getInt());
    }

    /** The application's value, given the one that the kernel has just returned. */
    public static int ownOption(int inKernel, int fd, int level, int name) {
        try {
            return isEngines(fd, level, name) ? optionsOf(fd).get(level, name) : inKernel;
        } catch (Throwable t) {
            return inKernel; // Another thread has just closed it, or the heap is full.
        }
    }

    /** As {@link #ownOption}, for SO_LINGER in seconds. */
    public static int ownLinger(int inKernel, int fd) {
        try {
            return isAdopted(fd) ? Options.linger(fd) : inKernel;
        } catch (Throwable t) {
            return inKernel;
        }
    }

    public static void putOwnOptionInArray(int fd, int level, int name, byte[] array, int offset, int length) {
        try {
            if (isAdopted(fd)) {
                putOwn(fd, level, name, ByteBuffer.wrap(array, offset, length));
            }
        } catch (Throwable ignored) {
            // As in ownOption.
        }
    }

    public static void putOwnOptionAtAddress(int fd, int level, int name, long address, int length) {
        try {
            if (isAdopted(fd)) {
                putOwn(fd, level, name, SocketOptions.valueAt(address, length));
            }
        } catch (Throwable ignored) {
            // As in ownOption.
        }
    }

    /** The engine changes the kernel's SO_LINGER too, which by name has hooks of its own. */
    private static void putOwn(int fd, int level, int name, ByteBuffer target) throws IOException {
        ByteBuffer own = ByteBuffer.allocate(2 * Integer.BYTES).order(ByteOrder.nativeOrder());
        if (SocketOptions.isKeptApart(level, name)) {
            own.putInt(optionsOf(fd).get(level, name));
        } else if (level == SocketOptions.SOL_SOCKET && name == SocketOptions.SO_LINGER) {
            int seconds = Options.linger(fd);
            own.putInt(seconds < 0 ? 0 : 1).putInt(Math.max(0, seconds));
        }
        target.put(target.position(), own, 0, Math.min(own.position(), target.remaining()));
    }

    /** The JDK has checked that the option is one of its own, and the type of the value. */
    public static boolean trySetChannelOption(FileDescriptor fd, SocketOption<?> option, Object value) {
        int name = nameOf(option);
        return name != OTHER && trySetOption(JdkNumbers.of(fd), levelOf(name), name, toInt(value));
    }

    /** As {@link #ownOption}. */
    public static Object ownChannelOption(Object inKernel, FileDescriptor fd, SocketOption<?> option) {
        if (option == StandardSocketOptions.SO_LINGER) {
            return ownLinger(toInt(inKernel), JdkNumbers.of(fd));
        }
        int name = nameOf(option);
        if (name == OTHER) {
            return inKernel;
        }
        int own = ownOption(toInt(inKernel), JdkNumbers.of(fd), levelOf(name), name);
        return inKernel instanceof Boolean ? (Object) (own != 0) : (Object) own;
    }

    /** By the option's name, since a runtime may lack the module of {@code jdk.net.ExtendedSocketOptions}. */
    private static int nameOf(SocketOption<?> option) {
        return switch (option.name()) {
            case "SO_KEEPALIVE" -> SocketOptions.SO_KEEPALIVE;
            case "TCP_KEEPIDLE" -> SocketOptions.TCP_KEEPIDLE;
            case "TCP_KEEPINTERVAL" -> SocketOptions.TCP_KEEPINTVL;
            case "TCP_KEEPCOUNT" -> SocketOptions.TCP_KEEPCNT;
            default -> OTHER;
        };
    }

    private static int levelOf(int name) {
        return name == SocketOptions.SO_KEEPALIVE ? SocketOptions.SOL_SOCKET : SocketOptions.IPPROTO_TCP;
    }

    private static int toInt(Object value) {
        return value instanceof Boolean on ? (on ? 1 : 0) : (Integer) value;
    }
}
