package io.nettysmc.agent.rewrite;

import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;

/** The native methods of Netty's epoll that the agent knows: those that it hooks, and those that touch no stream. */
final class NettySites {
    static final String REGION = "channel/DefaultFileRegion";

    /** Each class, after its copy's prefix, and the natives that it must have. Releases differ in the others. */
    static final Map<String, Set<String>> REQUIRED = Map.of(
            "channel/unix/FileDescriptor",
            Set.of("close", "read", "readAddress", "write", "writeAddress", "writev", "writevAddresses"),
            "channel/unix/Socket",
            Set.of("accept", "connect", "shutdown", "setSoLinger"),
            "channel/epoll/Native",
            Set.of("epollWait", "epollWait0", "epollCtlAdd0", "epollCtlMod0", "epollCtlDel0"),
            "channel/epoll/LinuxSocket",
            Set.of("sendFile"),
            REGION,
            Set.of());

    /** The classes that wake a loop. A hook there only saves time. */
    static final Set<String> WAKERS = Set.of("channel/epoll/EpollEventLoop", "channel/epoll/EpollIoHandler");

    /**
     * The natives that need no hook: options, addresses, and the calls of datagram and Unix sockets. Fast Open sends
     * before its socket is tracked.
     */
    private static final Pattern HARMLESS =
            Pattern.compile("(get|set|is|new|join|leave|bind|local|remote|sendTo|recvFrom|eventFd|timerFd).*"
                    + "|connect(DomainSocket|VSock)|(send|recv)Fd|(sendm|recvm|recv)msg0|(size|offset)ofEpoll.*"
                    + "|open|listen|finishConnect|disconnect|initialize|registerUnix|epollCreate|msgFastopen");

    private NettySites() {}

    static boolean isHarmless(String name) {
        return HARMLESS.matcher(name).matches();
    }

    /** The wrapper for a native of the copy that has {@code prefix}, or null if it is not one that is hooked. */
    static Wrappers.@Nullable Body bodyOf(String prefix, String name, String type) {
        return switch (name + type.replace(prefix + REGION, "Region")) {
            case "read(ILjava/nio/ByteBuffer;II)I", "recv(ILjava/nio/ByteBuffer;II)I" -> use("readBuffer");
            case "readAddress(IJII)I", "recvAddress(IJII)I" -> use("readAddress");
            case "write(ILjava/nio/ByteBuffer;II)I", "send(ILjava/nio/ByteBuffer;II)I" -> use("writeBuffer");
            case "writeAddress(IJII)I", "sendAddress(IJII)I" -> use("writeAddress");
            case "writev(I[Ljava/nio/ByteBuffer;IIJ)J" -> use("writeBuffers");
            case "writevAddresses(IJI)J" -> use("writeIovecs");
            case "sendFile(ILRegion;JJJ)J" -> use("sendFile");
            case "shutdown(IZZ)I" -> use("shutdown");
            case "splice0(IJIJJ)I" -> divert("beforeSplice", "splice");
            case "close(I)I" -> divert("beforeClose", "close");
            case "epollCtlAdd0(III)I" -> divert("beforeAdd", "succeed");
            case "epollCtlMod0(III)I" -> divert("beforeModify", "succeed");
            case "epollCtlDel0(II)I" -> divert("beforeDelete", "succeed");
            case "epollWait(IJII)I" -> divert("beforeWait", "waitMillis");
            case "epollWait0(IJIIIIJ)J" -> divert("beforeWait", "waitWithTimer");
            case "epollBusyWait0(IJI)I" -> divert("beforeWait", "waitBusily");
            case "setSendBufferSize(II)V" -> Wrappers.of(Prologue.noting("onSendBuffer"));
            case "setReceiveBufferSize(II)V" -> Wrappers.of(Prologue.noting("onReceiveBuffer"));
            case "setSoLinger(II)V" -> Wrappers.of(Prologue.noting("onLinger"));
            case "setIntOpt(IIII)V" -> Wrappers.of(Prologue.noting("onIntOption"));
            case "setTcpUserTimeout(II)V" -> Wrappers.of(Prologue.noting("onUserTimeout"));
            case "connect(IZ[BII)I" ->
                (code, original) -> {
                    code.visitLdcInsn(prefix);
                    code.visitVarInsn(Opcodes.ILOAD, 0);
                    Bridge.call(code, "onConnect");
                    Wrappers.callOriginal(code, original);
                };
            case "accept(I[B)I" ->
                (code, original) -> {
                    Wrappers.callOriginal(code, original);
                    code.visitInsn(Opcodes.DUP);
                    code.visitLdcInsn(prefix);
                    Bridge.call(code, "onAccepted");
                };
            default -> null;
        };
    }

    static Wrappers.@Nullable Body bodyInWaker(Wrappers.Call call) {
        return call.name().equals("eventFdWrite") && call.type().equals("(IJ)V")
                ? (code, original) -> {
                    Wrappers.callOriginal(code, original);
                    Bridge.callWithLocals(code, "onWakeUp");
                }
                : null;
    }

    private static Wrappers.Body use(String hook) {
        return divert("beforeUse", hook);
    }

    private static Wrappers.Body divert(String first, String instead) {
        return Wrappers.of(new Prologue(first, instead));
    }
}
