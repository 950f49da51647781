package io.nettysmc.agent.rewrite;

import static java.util.Objects.requireNonNull;

import io.nettysmc.agent.emulation.Messages;
import io.nettysmc.agent.hooks.NettyHooks;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Hooks each copy of Netty's epoll as its classes load, whatever prefix shading has given them. A missed hook would
 * corrupt a stream, so a copy's sockets are tracked only once all its classes are known to be as expected.
 */
public final class NettyRewriter implements ClassFileTransformer {
    // Guarded by this. By prefix, the classes that are as expected, and the copies that are not.
    private final Map<String, Set<String>> checked = new HashMap<>();
    private final Set<String> refused = new HashSet<>();

    private NettyRewriter() {}

    public static void install(Instrumentation instrumentation) {
        NettyRewriter rewriter = new NettyRewriter();
        instrumentation.addTransformer(rewriter);
        for (Class<?> loaded : instrumentation.getAllLoadedClasses()) {
            String name = loaded.getName().replace('.', '/');
            String role = roleOf(name);
            if (role != null && NettySites.REQUIRED.containsKey(role)) {
                rewriter.refuse(prefixOf(name, role), "it was loaded before the agent. Put this -javaagent flag first");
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
            Members members = new Members(wrappers, prefix);
            new ClassReader(bytes).accept(members, 0);
            members.check(role, wrappers.wrapped());
            byte[] rewritten = writer.toByteArray();
            accept(prefix, role);
            return rewritten;
        } catch (RuntimeException | Error e) {
            refuse(prefix, role + ": " + e.getMessage());
            return null;
        }
    }

    private synchronized void accept(String prefix, String role) {
        Set<String> roles = checked.computeIfAbsent(prefix, absent -> new HashSet<>());
        if (roles.add(role) && roles.equals(NettySites.REQUIRED.keySet()) && !refused.contains(prefix)) {
            NettyHooks.setFullyHooked(prefix, true);
            Messages.say("hooked the epoll of " + packageOf(prefix));
        }
    }

    private synchronized void refuse(String prefix, String why) {
        NettyHooks.setFullyHooked(prefix, false);
        if (refused.add(prefix)) {
            Messages.say("the epoll of " + packageOf(prefix) + " stays on TCP: " + why);
        }
    }

    private static String packageOf(String prefix) {
        return prefix.substring(0, prefix.length() - 1).replace('/', '.');
    }

    /** Checks a class's members against what is known. */
    private static final class Members extends ClassVisitor {
        private final String prefix;
        private final Set<String> fields = new HashSet<>();

        Members(ClassVisitor next, String prefix) {
            super(Opcodes.ASM9, next);
            this.prefix = prefix;
        }

        @Override
        public FieldVisitor visitField(int access, String name, String type, String generic, Object value) {
            fields.add(name + ' ' + type);
            return super.visitField(access, name, type, generic, value);
        }

        @Override
        public MethodVisitor visitMethod(int access, String name, String type, String generic, String[] thrown) {
            // Only the calls of a private method are all in this class, where they are wrapped.
            if ((access & Opcodes.ACC_NATIVE) != 0
                    && !NettySites.isHarmless(name)
                    && ((access & Opcodes.ACC_PRIVATE) == 0 || NettySites.bodyOf(prefix, name, type) == null)) {
                throw new IllegalStateException("the native method " + name + type + " is unknown");
            }
            return super.visitMethod(access, name, type, generic, thrown);
        }

        void check(String role, Set<String> wrapped) {
            for (String name : requireNonNull(NettySites.REQUIRED.get(role))) {
                if (!wrapped.contains(name)) {
                    throw new IllegalStateException("it has no call of " + name);
                }
            }
            if (role.equals(NettySites.REGION)
                    && !fields.containsAll(List.of("transferred J", "file Ljava/nio/channels/FileChannel;"))) {
                throw new IllegalStateException("its fields are unknown");
            }
        }
    }
}
