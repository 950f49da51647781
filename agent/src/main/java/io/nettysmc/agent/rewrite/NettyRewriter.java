package io.nettysmc.agent.rewrite;

import static java.util.Objects.requireNonNull;

import io.nettysmc.agent.emulation.Descriptors;
import io.nettysmc.agent.hooks.NettyCopies;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Hooks each copy of Netty's epoll as its classes load, whatever prefix shading has given them. A missed hook would
 * corrupt a stream, so a copy's sockets are tracked only once all its classes are known to be as expected.
 */
public final class NettyRewriter implements ClassFileTransformer {
    /** From Java 24 on, an AOT cache loads the classes that it has linked before any agent starts. */
    private static final String LOADED_EARLY = Runtime.version().feature() >= 24
            ? "it was loaded before the agent. If the JVM uses an AOT cache, train that with -XX:-AOTClassLinking."
                    + " If not, put this -javaagent flag first"
            : "it was loaded before the agent. Put this -javaagent flag first";

    private NettyRewriter() {}

    public static void install(Instrumentation instrumentation) {
        Descriptors.prepare();
        instrumentation.addTransformer(new NettyRewriter());
        for (Class<?> loaded : instrumentation.getAllLoadedClasses()) {
            String name = loaded.getName().replace('.', '/');
            String role = roleOf(name);
            if (role != null && NettySites.REQUIRED.containsKey(role)) {
                NettyCopies.refuse(loaded.getClassLoader(), prefixOf(name, role), LOADED_EARLY);
            }
        }
    }

    /** The class's name without its copy's prefix, or null unless {@link NettySites} knows the class. */
    private static @Nullable String roleOf(String name) {
        int at = name.lastIndexOf("/channel/");
        String role = name.substring(at + 1);
        return at >= 0 && (NettySites.REQUIRED.containsKey(role) || NettySites.WAKERS.contains(role)) ? role : null;
    }

    private static String prefixOf(String name, String role) {
        return name.substring(0, name.length() - role.length());
    }

    @Override
    public byte @Nullable [] transform(
            @Nullable ClassLoader loader,
            @Nullable String name,
            @Nullable Class<?> old,
            ProtectionDomain domain,
            byte[] bytes) {
        String role = name == null ? null : roleOf(name);
        if (name == null || role == null) {
            return null;
        }
        String prefix = prefixOf(name, role);
        try {
            ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
            if (NettySites.WAKERS.contains(role)) {
                new ClassReader(bytes).accept(new Wrappers(writer, NettySites::bodyInWaker), 0);
                return writer.toByteArray();
            }
            Wrappers wrappers = new Wrappers(
                    writer,
                    call -> call.owner().equals(name) ? NettySites.bodyOf(prefix, call.name(), call.type()) : null);
            Members members = new Members(wrappers, prefix, name);
            new ClassReader(bytes).accept(members, 0);
            members.check(role, wrappers.wrapped());
            byte[] rewritten = writer.toByteArray();
            NettyCopies.accept(loader, name);
            return rewritten;
        } catch (RuntimeException | Error e) {
            if (!NettySites.WAKERS.contains(role)) {
                NettyCopies.refuse(loader, prefix, role + ": " + (e instanceof Unknown ? e.getMessage() : e));
            }
            return null;
        }
    }

    /** A class is not as expected. */
    private static final class Unknown extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Unknown(String why) {
            super(why);
        }
    }

    /** Checks a class's members against what is known, and that only wrapped calls reach a hooked native. */
    private static final class Members extends ClassVisitor {
        /** Only for such a method are all the calls in this class, where they are wrapped. */
        private static final int PRIVATE_STATIC = Opcodes.ACC_PRIVATE | Opcodes.ACC_STATIC;

        private final String prefix;
        private final String className;
        private final Set<String> fields = new HashSet<>();
        private boolean hasNestmates;

        Members(ClassVisitor next, String prefix, String className) {
            super(Opcodes.ASM9, next);
            this.prefix = prefix;
            this.className = className;
        }

        @Override
        public void visitNestHost(String host) {
            hasNestmates = true;
            super.visitNestHost(host);
        }

        @Override
        public void visitNestMember(String member) {
            hasNestmates = true;
            super.visitNestMember(member);
        }

        @Override
        public FieldVisitor visitField(int access, String name, String type, String generic, Object value) {
            fields.add(name + ' ' + type);
            return super.visitField(access, name, type, generic, value);
        }

        @Override
        public MethodVisitor visitMethod(int access, String name, String type, String generic, String[] thrown) {
            if ((access & Opcodes.ACC_NATIVE) != 0 && !NettySites.isHarmless(name)) {
                if ((access & PRIVATE_STATIC) != PRIVATE_STATIC || NettySites.bodyOf(prefix, name, type) == null) {
                    throw new Unknown("the native method " + name + type + " is unknown");
                }
                if (hasNestmates) {
                    throw new Unknown("its nested classes could call the native method " + name + " unhooked");
                }
            }
            return new MethodVisitor(Opcodes.ASM9, super.visitMethod(access, name, type, generic, thrown)) {
                @Override
                public void visitLdcInsn(Object value) {
                    checkConstants(value);
                    super.visitLdcInsn(value);
                }

                @Override
                public void visitInvokeDynamicInsn(String called, String calledType, Handle linker, Object... values) {
                    checkConstants(values);
                    super.visitInvokeDynamicInsn(called, calledType, linker, values);
                }
            };
        }

        private void checkConstants(Object... constants) {
            for (Object constant : constants) {
                if (constant instanceof ConstantDynamic computed) {
                    checkConstants(computed.getBootstrapMethod());
                    for (int i = 0; i < computed.getBootstrapMethodArgumentCount(); i++) {
                        checkConstants(computed.getBootstrapMethodArgument(i));
                    }
                } else if (constant instanceof Handle method
                        && method.getOwner().equals(className)
                        && NettySites.bodyOf(prefix, method.getName(), method.getDesc()) != null) {
                    throw new Unknown(
                            "a method reference could call the native method " + method.getName() + " unhooked");
                }
            }
        }

        void check(String role, Set<String> wrapped) {
            for (String name : requireNonNull(NettySites.REQUIRED.get(role))) {
                if (!wrapped.contains(name)) {
                    throw new Unknown("it has no call of " + name);
                }
            }
            if (role.equals(NettySites.REGION)
                    && !fields.containsAll(List.of("transferred J", "file Ljava/nio/channels/FileChannel;"))) {
                throw new Unknown("its fields are unknown");
            }
        }
    }
}
