package io.nettysmc.agent.rewrite;

import io.nettysmc.agent.emulation.Descriptors;
import io.nettysmc.agent.emulation.Messages;
import io.nettysmc.agent.hooks.JdkNumbers;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.lang.invoke.MethodHandles;
import java.security.ProtectionDomain;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Places the hooks of {@link JdkSites}, all at start, so that a missing hook is known before any socket.
 */
public final class JdkRewriter implements ClassFileTransformer {
    private static final String PACKAGE = "sun/nio/ch/";

    /** The generated class that has the wrappers of the {@link JdkSites#CALLS}, which only their package may make. */
    private static final String WRAPPERS = PACKAGE + "SmcAgentCalls";

    private final Set<String> sites = new HashSet<>();
    private final Set<String> classes = new HashSet<>();
    private final Set<String> missing = ConcurrentHashMap.newKeySet();

    /** Each class as it last was with all its hooks. */
    private final Map<String, byte[]> lastHooked = new ConcurrentHashMap<>();

    /** What has kept a class from its first hooks. The JVM drops what a transformer throws. */
    private volatile @Nullable Throwable failure;

    private JdkRewriter() {
        sites.add(JdkSites.WAKE_UP);
        sites.addAll(JdkSites.NOTED.keySet());
        sites.addAll(JdkSites.METHODS.keySet());
        sites.addAll(JdkSites.CALLS.keySet());
        missing.addAll(sites);
        for (String site : sites) {
            classes.add(classOf(site));
        }
    }

    /** Returns null if every hook is in place, and otherwise what is in the way. */
    public static @Nullable String install(Instrumentation instrumentation) {
        if (!JdkSites.KNOWN_RELEASES.contains(Runtime.version().feature())) {
            return "the agent knows Java 17 and 21 to 25, and this is "
                    + Runtime.version().feature();
        }
        JdkRewriter rewriter = new JdkRewriter();
        try {
            Descriptors.prepare();
            defineWrappers();
            // The hooks' own class needs some of these, which must not load before the transformer is there.
            instrumentation.addTransformer(rewriter, true);
            for (String name : rewriter.classes) {
                Class<?> type = Class.forName(name.replace('/', '.'), false, null);
                if (rewriter.lacksHooksIn(name)) {
                    instrumentation.retransformClasses(type);
                }
            }
            if (rewriter.failure != null) {
                return "a class of the JDK could not be rewritten: " + rewriter.failure;
            }
            if (!rewriter.missing.isEmpty()) {
                return "this JDK lacks " + new TreeSet<>(rewriter.missing);
            }
            JdkNumbers.reveal();
            return null;
        } catch (ReflectiveOperationException | UnmodifiableClassException | RuntimeException | Error e) {
            return e.toString();
        }
    }

    private static void defineWrappers() throws ReflectiveOperationException {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(Opcodes.V17, Opcodes.ACC_FINAL | Opcodes.ACC_SYNTHETIC, WRAPPERS, null, "java/lang/Object", null);
        JdkSites.CALLS.forEach((site, body) -> {
            String[] parts = site.split("[>.]|(?=\\()", 4);
            Wrappers.Call call = new Wrappers.Call(PACKAGE + parts[1], parts[2], parts[3]);
            Wrappers.declare(writer, 0, PACKAGE + parts[0], call, body);
        });
        MethodHandles.privateLookupIn(Class.forName("sun.nio.ch.IOStatus", false, null), MethodHandles.lookup())
                .defineClass(writer.toByteArray());
    }

    private static String classOf(String site) {
        return PACKAGE + site.split("[.>]", 2)[0];
    }

    private boolean lacksHooksIn(String name) {
        for (String site : missing) {
            if (name.equals(classOf(site))) {
                return true;
            }
        }
        return false;
    }

    @Override
    public byte @Nullable [] transform(
            @Nullable ClassLoader loader,
            @Nullable String name,
            @Nullable Class<?> old,
            ProtectionDomain domain,
            byte[] bytes) {
        if (loader != null || name == null || !classes.contains(name)) {
            return null;
        }
        byte[] previous = lastHooked.get(name);
        try {
            Set<String> placed = new HashSet<>();
            byte[] rewritten = rewrite(name, bytes, placed);
            boolean complete = true;
            for (String site : sites) {
                complete &= placed.contains(site) || !name.equals(classOf(site));
            }
            if (complete) {
                lastHooked.put(name, rewritten);
            } else if (previous != null) {
                return keep(name, previous, "it lacks a place that must be hooked");
            }
            missing.removeAll(placed);
            return rewritten;
        } catch (RuntimeException | Error e) {
            if (previous != null) {
                return keep(name, previous, e);
            }
            failure = e;
            return null;
        }
    }

    /** Another agent is changing the class. Sockets may be adopted by now, and to lose a hook would corrupt them. */
    private static byte[] keep(String name, byte[] previous, Object why) {
        Messages.say(name + " is kept as it was, since its new form cannot be hooked: " + why);
        return previous;
    }

    private static byte[] rewrite(String name, byte[] bytes, Set<String> placed) {
        String simpleName = name.substring(PACKAGE.length());
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        ClassVisitor wrappers = new Wrappers(writer, WRAPPERS, call -> {
            String site = simpleName + '>' + call.owner().replace(PACKAGE, "") + '.' + call.name() + call.type();
            placed.add(site);
            return JdkSites.CALLS.get(site);
        });
        new ClassReader(bytes)
                .accept(
                        new ClassVisitor(Opcodes.ASM9, wrappers) {
                            @Override
                            public MethodVisitor visitMethod(
                                    int access, String method, String type, String generic, String[] thrown) {
                                MethodVisitor code = super.visitMethod(access, method, type, generic, thrown);
                                String site = simpleName + '.' + method + type;
                                Around around = JdkSites.METHODS.get(site);
                                if (around == null) {
                                    return new Hooked(code, site, type, placed);
                                }
                                if ((access & (Opcodes.ACC_NATIVE | Opcodes.ACC_ABSTRACT)) == 0) {
                                    placed.add(site);
                                }
                                return around.addTo(code, name, type);
                            }
                        },
                        0);
        return writer.toByteArray();
    }

    /** Adds a method's prologue, or the hook that follows a wake-up. */
    private static final class Hooked extends MethodVisitor {
        private final String site;
        private final String type;
        private final Set<String> placed;

        Hooked(MethodVisitor next, String site, String type, Set<String> placed) {
            super(Opcodes.ASM9, next);
            this.site = site;
            this.type = type;
            this.placed = placed;
        }

        @Override
        public void visitCode() {
            super.visitCode();
            Prologue prologue = JdkSites.NOTED.get(site);
            if (prologue != null) {
                prologue.emit(mv, type);
                placed.add(site);
            }
        }

        @Override
        public void visitInsn(int opcode) {
            if (opcode == Opcodes.ARETURN && site.equals(JdkSites.WAKE_UP)) {
                Bridge.callWithLocals(mv, "onSelectorWoken");
                placed.add(site);
            }
            super.visitInsn(opcode);
        }
    }
}
