package io.nettysmc.agent.rewrite;

import static io.nettysmc.engine.linux.SocketOptions.IPPROTO_TCP;
import static io.nettysmc.engine.linux.SocketOptions.SOL_SOCKET;
import static io.nettysmc.engine.linux.SocketOptions.SO_KEEPALIVE;
import static io.nettysmc.engine.linux.SocketOptions.SO_LINGER;
import static io.nettysmc.engine.linux.SocketOptions.SO_RCVBUF;
import static io.nettysmc.engine.linux.SocketOptions.SO_SNDBUF;
import static io.nettysmc.engine.linux.SocketOptions.TCP_KEEPCNT;
import static io.nettysmc.engine.linux.SocketOptions.TCP_KEEPIDLE;
import static io.nettysmc.engine.linux.SocketOptions.TCP_KEEPINTVL;
import static io.nettysmc.engine.linux.SocketOptions.TCP_USER_TIMEOUT;

import io.nettysmc.agent.hooks.OptionHooks;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** The wrappers that lead to {@link OptionHooks}. Each method that they wrap takes the descriptor first. */
final class OptionSites {
    private OptionSites() {}

    /** The wrapper for one of Netty's natives, given by name and type, or null if it touches no such option. */
    static Wrappers.@Nullable Body inNetty(String method) {
        return switch (method) {
            case "setSendBufferSize(II)V" -> setter(SOL_SOCKET, SO_SNDBUF);
            case "setReceiveBufferSize(II)V" -> setter(SOL_SOCKET, SO_RCVBUF);
            case "setSoLinger(II)V" -> setter(SOL_SOCKET, SO_LINGER);
            case "setKeepAlive(II)V" -> setter(SOL_SOCKET, SO_KEEPALIVE);
            case "setTcpKeepIdle(II)V" -> setter(IPPROTO_TCP, TCP_KEEPIDLE);
            case "setTcpKeepIntvl(II)V" -> setter(IPPROTO_TCP, TCP_KEEPINTVL);
            case "setTcpKeepCnt(II)V" -> setter(IPPROTO_TCP, TCP_KEEPCNT);
            case "setTcpUserTimeout(II)V" -> setter(IPPROTO_TCP, TCP_USER_TIMEOUT);
            case "setIntOpt(IIII)V" -> setter("trySetOption", "onOption");
            case "setRawOptArray(III[BII)V" -> setter("trySetOptionInArray", "onRawOption");
            case "setRawOptAddress(IIIJI)V" -> setter("trySetOptionAtAddress", "onRawOption");
            case "getSoLinger(I)I" -> Wrappers.filteredBy("ownLinger");
            case "isKeepAlive(I)I" -> getter(SOL_SOCKET, SO_KEEPALIVE);
            case "getTcpKeepIdle(I)I" -> getter(IPPROTO_TCP, TCP_KEEPIDLE);
            case "getTcpKeepIntvl(I)I" -> getter(IPPROTO_TCP, TCP_KEEPINTVL);
            case "getTcpKeepCnt(I)I" -> getter(IPPROTO_TCP, TCP_KEEPCNT);
            case "getTcpUserTimeout(I)I" -> getter(IPPROTO_TCP, TCP_USER_TIMEOUT);
            case "getIntOpt(III)I" -> Wrappers.filteredBy("ownOption");
            case "getRawOptArray(III[BII)V" -> Wrappers.followedBy("putOwnOptionInArray");
            case "getRawOptAddress(IIIJI)V" -> Wrappers.followedBy("putOwnOptionAtAddress");
            default -> null;
        };
    }

    /** For the JDK's setter whose option is the argument at {@code index}, and whose value is the next. */
    static Wrappers.Body channelSetter(int index) {
        return setter("trySetChannelOption", "onChannelOption", (code, hook) -> {
            code.visitVarInsn(Opcodes.ALOAD, 0);
            code.visitVarInsn(Opcodes.ALOAD, index);
            code.visitVarInsn(Opcodes.ALOAD, index + 1);
            Bridge.call(code, hook);
        });
    }

    /** For the JDK's getter whose option is the argument at {@code index}. */
    static Wrappers.Body channelGetter(int index) {
        return (code, call) -> {
            Wrappers.callOriginal(code, call);
            code.visitVarInsn(Opcodes.ALOAD, 0);
            code.visitVarInsn(Opcodes.ALOAD, index);
            Bridge.call(code, "ownChannelOption");
        };
    }

    private static Wrappers.Body setter(int level, int name) {
        return setter("trySetOption", "onOption", (code, hook) -> {
            loadOption(code, level, name);
            code.visitVarInsn(Opcodes.ILOAD, 1);
            Bridge.call(code, hook);
        });
    }

    private static Wrappers.Body setter(String instead, String afterwards) {
        return setter(instead, afterwards, Bridge::callWithLocals);
    }

    /** Unless the hook {@code instead} takes the value, the kernel gets it, and then the hook {@code afterwards}. */
    private static Wrappers.Body setter(String instead, String afterwards, BiConsumer<MethodVisitor, String> caller) {
        return (code, call) -> {
            Label taken = new Label();
            caller.accept(code, instead);
            code.visitJumpInsn(Opcodes.IFNE, taken);
            Wrappers.callOriginal(code, call);
            caller.accept(code, afterwards);
            code.visitLabel(taken);
            code.visitFrame(Opcodes.F_SAME, 0, null, 0, null);
        };
    }

    private static Wrappers.Body getter(int level, int name) {
        return (code, call) -> {
            Wrappers.callOriginal(code, call);
            loadOption(code, level, name);
            Bridge.call(code, "ownOption");
        };
    }

    private static void loadOption(MethodVisitor code, int level, int name) {
        code.visitVarInsn(Opcodes.ILOAD, 0);
        code.visitLdcInsn(level);
        code.visitLdcInsn(name);
    }
}
