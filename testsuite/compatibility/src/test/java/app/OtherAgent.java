package app;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** An agent that handles the classes which ours hooks. Its argument says how. */
public final class OtherAgent implements ClassFileTransformer {
    private static final String SOCKET = "io/netty/channel/unix/Socket";
    private static final Set<String> CLASSES = Set.of(
            SOCKET, "io/netty/channel/epoll/Native", "sun/nio/ch/SocketDispatcher", "sun/nio/ch/EPollSelectorImpl");

    private final boolean addsNative;

    private OtherAgent(boolean addsNative) {
        this.addsNative = addsNative;
    }

    public static void premain(String how, Instrumentation instrumentation)
            throws ClassNotFoundException, UnmodifiableClassException {
        switch (how) {
            case "load-early" -> {
                Class.forName("sun.nio.ch.EPollSelectorImpl");
                Class.forName("sun.nio.ch.SocketChannelImpl");
            }
            case "rename-site" -> instrumentation.addTransformer(new Renaming());
            case "unknown-native" -> instrumentation.addTransformer(new OtherAgent(true));
            default -> {
                instrumentation.addTransformer(new OtherAgent(false), true);
                int count = 0;
                for (String name : CLASSES) {
                    instrumentation.retransformClasses(
                            Class.forName(name.replace('/', '.'), false, OtherAgent.class.getClassLoader()));
                    count++;
                }
                System.out.println("retransformed=" + count);
            }
        }
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        if (name == null || !CLASSES.contains(name)) {
            return null;
        }
        ClassWriter writer = new ClassWriter(0);
        new ClassReader(bytes).accept(new Padding(writer), 0);
        if (addsNative && name.equals(SOCKET)) {
            writer.visitMethod(Opcodes.ACC_STATIC | Opcodes.ACC_NATIVE, "sendZeroCopy", "(IJI)I", null, null);
        }
        return writer.toByteArray();
    }

    /** Changes every method that has code, as a tracer does. */
    private static final class Padding extends ClassVisitor {
        Padding(ClassVisitor next) {
            super(Opcodes.ASM9, next);
        }

        @Override
        public MethodVisitor visitMethod(int access, String name, String type, String generic, String[] thrown) {
            return new MethodVisitor(Opcodes.ASM9, super.visitMethod(access, name, type, generic, thrown)) {
                @Override
                public void visitCode() {
                    super.visitCode();
                    super.visitInsn(Opcodes.NOP);
                }
            };
        }
    }

    /** Gives a call that ours hooks another name, as another build of the JDK might. */
    private static final class Renaming implements ClassFileTransformer {
        @Override
        public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
            return "sun/nio/ch/NioSocketImpl".equals(name)
                    ? new String(bytes, StandardCharsets.ISO_8859_1)
                            .replace("sendOOB", "sendOO2")
                            .getBytes(StandardCharsets.ISO_8859_1)
                    : null;
        }
    }
}
