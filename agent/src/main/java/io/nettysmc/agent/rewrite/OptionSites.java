package io.nettysmc.agent.rewrite;

import static io.nettysmc.engine.linux.SocketOptions.IPPROTO_TCP;
import static io.nettysmc.engine.linux.SocketOptions.SOL_SOCKET;
import static io.nettysmc.engine.linux.SocketOptions.SO_KEEPALIVE;
import static io.nettysmc.engine.linux.SocketOptions.TCP_KEEPCNT;
import static io.nettysmc.engine.linux.SocketOptions.TCP_KEEPIDLE;
import static io.nettysmc.engine.linux.SocketOptions.TCP_KEEPINTVL;
import static io.nettysmc.engine.linux.SocketOptions.TCP_USER_TIMEOUT;

import io.nettysmc.agent.hooks.OptionHooks;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** The wrappers that lead to {@link OptionHooks}. Each method that they wrap takes the descriptor first. */
final class OptionSites {
    private OptionSites() {}

    /** The wrapper for one of Netty's natives, given by name and type, or null if it touches no such option. */
    static Wrappers.@Nullable Body inNetty(String method) {
        Wrappers.Body original = Wrappers::callOriginal;
        return switch (method) {
            case "setKeepAlive(II)V" -> setter(SOL_SOCKET, SO_KEEPALIVE, original);
            case "setTcpKeepIdle(II)V" -> setter(IPPROTO_TCP, TCP_KEEPIDLE, original);
            case "setTcpKeepIntvl(II)V" -> setter(IPPROTO_TCP, TCP_KEEPINTVL, original);
            case "setTcpKeepCnt(II)V" -> setter(IPPROTO_TCP, TCP_KEEPCNT, original);
            case "setTcpUserTimeout(II)V" ->
                setter(IPPROTO_TCP, TCP_USER_TIMEOUT, Wrappers.followedBy("onUserTimeout"));
            case "setIntOpt(IIII)V" -> setter("trySetOption", Wrappers.followedBy("onIntOption"));
            case "setRawOptArray(III[BII)V" -> setter("trySetOptionInArray", Wrappers.followedBy("onRawOption"));
            case "setRawOptAddress(IIIJI)V" -> setter("trySetOptionAtAddress", Wrappers.followedBy("onRawOption"));
            case "isKeepAlive(I)I" -> getter(SOL_SOCKET, SO_KEEPALIVE);
            case "getTcpKeepIdle(I)I" -> getter(IPPROTO_TCP, TCP_KEEPIDLE);
            case "getTcpKeepIntvl(I)I" -> getter(IPPROTO_TCP, TCP_KEEPINTVL);
            case "getTcpKeepCnt(I)I" -> getter(IPPROTO_TCP, TCP_KEEPCNT);
            case "getTcpUserTimeout(I)I" -> getter(IPPROTO_TCP, TCP_USER_TIMEOUT);
            case "getIntOpt(III)I" ->
                (code, call) -> {
                    Wrappers.callOriginal(code, call);
                    code.visitVarInsn(Opcodes.ILOAD, 0);
                    code.visitVarInsn(Opcodes.ILOAD, 1);
                    code.visitVarInsn(Opcodes.ILOAD, 2);
                    Bridge.call(code, "ownOption");
                };
            case "getRawOptArray(III[BII)V" -> Wrappers.followedBy("putOwnOptionInArray");
            case "getRawOptAddress(IIIJI)V" -> Wrappers.followedBy("putOwnOptionAtAddress");
            default -> null;
        };
    }

    /** For the JDK's setter whose option is the argument at {@code index}, and whose value is the next. */
    static Wrappers.Body channelSetter(int index, Wrappers.Body otherwise) {
        return (code, call) -> {
            code.visitVarInsn(Opcodes.ALOAD, 0);
            code.visitVarInsn(Opcodes.ALOAD, index);
            code.visitVarInsn(Opcodes.ALOAD, index + 1);
            Bridge.call(code, "trySetChannelOption");
            returnIfTrue(code);
            otherwise.emit(code, call);
        };
    }

    /** For the JDK's getter whose option is the argument at {@code index}. */
    static Wrappers.Body channelGetter(int index, Wrappers.Body first) {
        return (code, call) -> {
            first.emit(code, call);
            code.visitVarInsn(Opcodes.ALOAD, 0);
            code.visitVarInsn(Opcodes.ALOAD, index);
            Bridge.call(code, "ownChannelOption");
        };
    }

    private static Wrappers.Body setter(int level, int name, Wrappers.Body otherwise) {
        return (code, call) -> {
            loadOption(code, level, name);
            code.visitVarInsn(Opcodes.ILOAD, 1);
            Bridge.call(code, "trySetOption");
            returnIfTrue(code);
            otherwise.emit(code, call);
        };
    }

    private static Wrappers.Body setter(String hook, Wrappers.Body otherwise) {
        return (code, call) -> {
            Bridge.callWithLocals(code, hook);
            returnIfTrue(code);
            otherwise.emit(code, call);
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

    private static void returnIfTrue(MethodVisitor code) {
        Label otherwise = new Label();
        code.visitJumpInsn(Opcodes.IFEQ, otherwise);
        code.visitInsn(Opcodes.RETURN);
        code.visitLabel(otherwise);
        code.visitFrame(Opcodes.F_SAME, 0, null, 0, null);
    }
}
