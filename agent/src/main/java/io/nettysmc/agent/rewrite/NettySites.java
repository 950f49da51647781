package io.nettysmc.agent.rewrite;

import static io.nettysmc.agent.rewrite.Wrappers.afterTelling;
import static io.nettysmc.agent.rewrite.Wrappers.around;
import static io.nettysmc.agent.rewrite.Wrappers.divert;

import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** The native methods of Netty's epoll that the agent knows: those that it hooks, and those that touch no stream. */
final class NettySites {
    static final String REGION = "channel/DefaultFileRegion";

    /** Each class, after its copy's prefix, and the natives that it must have. Releases differ in the others. */
    static final Map<String, Set<String>> REQUIRED = Map.of(
            "channel/unix/FileDescriptor",
            Set.of("close", "read", "readAddress", "write", "writeAddress", "writev", "writevAddresses"),
            "channel/unix/Socket",
            Set.of("listen", "accept", "connect", "shutdown", "setSoLinger"),
            "channel/epoll/Native",
            Set.of("epollWait", "epollWait0", "epollCtlAdd0", "epollCtlMod0", "epollCtlDel0"),
            "channel/epoll/LinuxSocket",
            Set.of("sendFile"),
            REGION,
            Set.of());

    /** The classes that wake a loop. A hook there only saves time. */
    static final Set<String> WAKERS = Set.of("channel/epoll/EpollEventLoop", "channel/epoll/EpollIoHandler");

    /** The natives that need no hook: other options, addresses, and the calls of datagram and Unix sockets. */
    private static final Set<String> HARMLESS = Set.of("""
            bind bindDomainSocket bindVSock connectDomainSocket connectVSock disconnect epollCreate eventFd
            eventFdRead eventFdWrite finishConnect getInterface getIpMulticastLoop getPeerCredentials
            getReceiveBufferSize getSendBufferSize getSoBusyPoll getSoError getTcpDeferAccept getTcpInfo
            getTcpNotSentLowAt getTimeToLive getTrafficClass initialize isBroadcast isIpBindAddressNoPort isIpFreeBind
            isIpMulticastAll isIpRecvOrigDestAddr isIpTransparent isIPv6 isIPv6Preferred isIPv6Preferred0
            isReuseAddress isReusePort isSupportingUdpSegment isTcpCork isTcpNoDelay isTcpQuickAck isUdpGro joinGroup
            joinSsmGroup leaveGroup leaveSsmGroup localAddress localDomainSocketAddress localVSockAddress msgFastopen
            newPipe newSocketDgramFd newSocketDomainDgramFd newSocketDomainFd newSocketStreamFd newVSockStreamFd
            offsetofEpollData open recvFd recvFrom recvFromAddress recvFromAddressDomainSocket recvFromDomainSocket
            recvmmsg0 recvmsg0 registerUnix remoteAddress remoteDomainSocketAddress remoteVSockAddress sendmmsg0
            sendToAddressDomainSocket sendToAddressesDomainSocket sendToDomainSocket setBroadcast setInterface
            setIpBindAddressNoPort setIpFreeBind setIpMulticastAll setIpMulticastLoop setIpRecvOrigDestAddr
            setIpTransparent setReuseAddress setReusePort setSoBusyPoll setTcpCork setTcpDeferAccept setTcpFastOpen
            setTcpMd5Sig setTcpNoDelay setTcpNotSentLowAt setTcpQuickAck setTimeToLive setTrafficClass setUdpGro
            sizeofEpollEvent timerFd timerFdRead timerFdSetTime
            """.split("\\s+"));

    private NettySites() {}

    static boolean isHarmless(String name) {
        return HARMLESS.contains(name);
    }

    /** The wrapper for a native of the copy that has {@code prefix}, or null if it is not one that is hooked. */
    static Wrappers.@Nullable Body bodyOf(String prefix, String name, String type) {
        return switch (name + type.replace(prefix + REGION, "Region")) {
            case "read(ILjava/nio/ByteBuffer;II)I", "recv(ILjava/nio/ByteBuffer;II)I" ->
                around("readBuffer", "afterRead");
            case "readAddress(IJII)I", "recvAddress(IJII)I" -> around("readAddress", "afterRead");
            case "write(ILjava/nio/ByteBuffer;II)I", "send(ILjava/nio/ByteBuffer;II)I" ->
                around("writeBuffer", "afterWrite");
            case "writeAddress(IJII)I", "sendAddress(IJII)I" -> around("writeAddress", "afterWrite");
            case "writev(I[Ljava/nio/ByteBuffer;IIJ)J" -> around("writeBuffers", "afterWrite");
            case "writevAddresses(IJI)J" -> around("writeIovecs", "afterWrite");
            case "sendFile(ILRegion;JJJ)J" -> around("sendFile", "afterWrite");
            case "shutdown(IZZ)I" -> around("shutdown", "afterShutdown");
            case "splice0(IJIJJ)I" -> around("splice", "afterSplice");
            case "close(I)I" -> around("close", null);
            case "epollCtlAdd0(III)I" -> afterTelling("onAdd", 2, around("setInterest", "afterInterest"));
            case "epollCtlMod0(III)I" -> around("setInterest", "afterInterest");
            case "epollCtlDel0(II)I" -> around("removeInterest", "afterRemoval");
            case "epollWait(IJII)I" -> divert("beforeWait", "waitMillis");
            case "epollWait0(IJIIIIJ)J" -> divert("beforeWait", "waitWithTimer");
            case "epollWait0(IJIIII)I" -> NettySites::armAndWait;
            case "epollBusyWait0(IJI)I" -> divert("beforeWait", "waitBusily");
            case "sendFd(II)I" -> Wrappers.of(Prologue.noting("beforePassing"));
            case "sendTo(IZLjava/nio/ByteBuffer;II[BIII)I",
                    "sendToAddress(IZJII[BIII)I",
                    "sendToAddresses(IZJI[BIII)I" -> Wrappers.of(Prologue.noting("onSendTo"));
            case "connect(IZ[BII)I" -> afterTelling("onConnect", 5, Wrappers::callOriginal);
            case "listen(II)I" -> afterTelling("onListen", 1, Wrappers::callOriginal);
            case "accept(I[B)I" ->
                (code, original) -> {
                    Wrappers.callOriginal(code, original);
                    code.visitInsn(Opcodes.DUP);
                    code.visitLdcInsn(Type.getObjectType(original.owner()));
                    Bridge.call(code, "onAccepted");
                };
            default -> OptionSites.inNetty(name + type);
        };
    }

    static Wrappers.@Nullable Body bodyInWaker(Wrappers.Call call) {
        return call.name().equals("eventFdWrite") && call.type().equals("(IJ)V")
                ? Wrappers.followedBy("onWakeUp")
                : null;
    }

    /**
     * The timed wait of Netty up to 4.1.75. Its loop takes the timer to be armed from then on, and waits with no limit
     * until the deadline changes, so the timer is really set, by another native of the same class.
     */
    private static void armAndWait(MethodVisitor code, Wrappers.Call original) {
        Label unhooked = new Label();
        Bridge.callWithLocals(code, "beforeWait");
        code.visitJumpInsn(Opcodes.IFEQ, unhooked);
        Bridge.load(code, Type.getArgumentTypes("(III)V"), 4);
        code.visitMethodInsn(Opcodes.INVOKESTATIC, original.owner(), "timerFdSetTime", "(III)V", false);
        Bridge.load(code, Type.getArgumentTypes("(IJI)V"), 0);
        code.visitInsn(Opcodes.ICONST_M1);
        Bridge.call(code, "waitMillis");
        code.visitInsn(Opcodes.IRETURN);
        code.visitLabel(unhooked);
        code.visitFrame(Opcodes.F_SAME, 0, null, 0, null);
        Wrappers.callOriginal(code, original);
    }
}
