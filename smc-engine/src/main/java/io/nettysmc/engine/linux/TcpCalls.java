package io.nettysmc.engine.linux;

import io.netty.channel.DefaultFileRegion;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;

/** The calls on a TCP socket that Netty's {@code Socket} lacks. */
public final class TcpCalls {
    private static final int SIOCOUTQ = 0x5411;
    private static final int SIOCINQ = 0x541B;

    private TcpCalls() {}

    public static int available(int fd) throws IOException {
        return Syscalls.check("ioctl", Syscalls.ioctlInt(fd, SIOCINQ));
    }

    public static int unacknowledged(int fd) throws IOException {
        return Syscalls.check("ioctl", Syscalls.ioctlInt(fd, SIOCOUTQ));
    }

    public static int peek(int fd, byte[] target) throws IOException {
        Scratch scratch = Scratch.get();
        int count = Syscalls.check("recv", Syscalls.recv(fd, scratch.address, target.length, Syscalls.MSG_PEEK));
        scratch.buffer.get(target, 0, count);
        return count;
    }

    /** Sends up to {@code limit} more bytes of {@code region}, whose open file is one of the JDK's own channels. */
    public static long sendFile(int fd, DefaultFileRegion region, FileChannel file, long limit) throws IOException {
        if (!file.isOpen()) {
            throw new ClosedChannelException();
        }
        long done = region.transferred();
        long count = Syscalls.sendfile(fd, Syscalls.descriptorOf(file), region.position() + done, limit);
        if (count == -Syscalls.EAGAIN) {
            return 0;
        }
        advance(region, Syscalls.check("sendfile", count));
        return count;
    }

    /** Records that {@code count} bytes of {@code region} were sent other than by its own {@code transferTo}. */
    public static void advance(DefaultFileRegion region, long count) {
        Syscalls.setTransferred(region, region.transferred() + count);
    }
}
