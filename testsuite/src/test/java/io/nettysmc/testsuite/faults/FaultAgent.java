package io.nettysmc.testsuite.faults;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.regex.Pattern;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Puts a call of {@link Faults} at each allocation and each system call in the transport's classes. */
public final class FaultAgent implements ClassFileTransformer {
    private static final String FAULTS = Type.getInternalName(Faults.class);
    private static final String SYSCALLS = "io/nettysmc/engine/linux/Syscalls";
    private static final Handle LINK = new Handle(
            Opcodes.H_INVOKESTATIC,
            FAULTS,
            "link",
            "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;"
                    + "Ljava/lang/invoke/MethodHandle;)Ljava/lang/invoke/CallSite;",
            false);

    /** The methods of Syscalls that are no system call, or that give a resource back whatever they return. */
    private static final Pattern INFALLIBLE =
            Pattern.compile("check.*|close|munmap|strerror|addressOf|epollEventSize|.*[fF]ield.*");

    /** The JDK's methods that the transport calls to allocate, or that may. */
    private static final Pattern ALLOCATING =
            Pattern.compile("java/util/.*\\.(add|put|push|merge|copyOf|stream|toList|toArray|ensureCapacity)"
                    + "|java/nio/.*\\.(allocate|slice|wrap)|.*/Syscalls\\.wrap");

    public static void premain(String arguments, Instrumentation instrumentation) {
        instrumentation.addTransformer(new FaultAgent());
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        if (name == null || !name.matches("io/nettysmc/(engine|channel)/.*")) {
            return null;
        }
        ClassWriter writer = new ClassWriter(0);
        new ClassReader(bytes)
                .accept(
                        new ClassVisitor(Opcodes.ASM9, writer) {
                            @Override
                            public MethodVisitor visitMethod(
                                    int access, String method, String type, String generic, String[] thrown) {
                                MethodVisitor next = super.visitMethod(access, method, type, generic, thrown);
                                return addsToReservedRoom(name, method) ? next : new Sites(next);
                            }
                        },
                        0);
        return writer.toByteArray();
    }

    /** These add to a list whose room has been reserved. */
    private static boolean addsToReservedRoom(String type, String method) {
        return (type.endsWith("/TimerHeap") && method.equals("addToSparePlace"))
                || (type.endsWith("/ShmPoller") && method.equals("startPolling"));
    }

    private static final class Sites extends MethodVisitor {
        Sites(MethodVisitor next) {
            super(Opcodes.ASM9, next);
        }

        private void allocation() {
            super.visitMethodInsn(Opcodes.INVOKESTATIC, FAULTS, "allocate", "()V", false);
        }

        /** The call goes after the instruction, since stack map frames name a new object by the offset of its NEW. */
        @Override
        public void visitTypeInsn(int opcode, String type) {
            super.visitTypeInsn(opcode, type);
            if (opcode == Opcodes.NEW || opcode == Opcodes.ANEWARRAY) {
                allocation();
            }
        }

        @Override
        public void visitIntInsn(int opcode, int operand) {
            super.visitIntInsn(opcode, operand);
            if (opcode == Opcodes.NEWARRAY) {
                allocation();
            }
        }

        /** A lambda that captures something, or a string that is joined. */
        @Override
        public void visitInvokeDynamicInsn(String name, String type, Handle bootstrap, Object... arguments) {
            if (!type.startsWith("()") && !bootstrap.getOwner().endsWith("/ObjectMethods")) {
                allocation();
            }
            super.visitInvokeDynamicInsn(name, type, bootstrap, arguments);
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String name, String type, boolean isInterface) {
            if (ALLOCATING.matcher(owner + '.' + name).matches()) {
                allocation();
            } else if (owner.equals(SYSCALLS) && !INFALLIBLE.matcher(name).matches()) {
                super.visitInvokeDynamicInsn(
                        name, type, LINK, new Handle(Opcodes.H_INVOKESTATIC, owner, name, type, false));
                return;
            }
            super.visitMethodInsn(opcode, owner, name, type, isInterface);
        }
    }
}
