package io.nettysmc.agent.rewrite;

import io.nettysmc.agent.hooks.JdkHooks;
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
 * Hooks the JDK's socket channels and its selector, all at start, so that a missing hook is known before any socket.
 */
public final class JdkRewriter implements ClassFileTransformer {
    /** Another release may have a way to a socket that no check here could find. */
    private static final Set<Integer> KNOWN_RELEASES = Set.of(17, 21, 25);

    private static final String PACKAGE = "sun/nio/ch/";

    /** The generated class that has the wrappers of the {@link #CALLS}, which only their package may make. */
    private static final String WRAPPERS = PACKAGE + "SmcAgentCalls";

    private static final String FD = "Ljava/io/FileDescriptor;";
    private static final String WAKE_UP = "EPollSelectorImpl.wakeup()Ljava/nio/channels/Selector;";

    /** By class, name and type. */
    private static final Map<String, Prologue> METHODS = Map.ofEntries(
            Map.entry("SocketDispatcher.read(" + FD + "JI)I", new Prologue("beforeDispatch", "read")),
            Map.entry("SocketDispatcher.readv(" + FD + "JI)J", new Prologue("beforeDispatch", "readIovecs")),
            Map.entry("SocketDispatcher.write(" + FD + "JI)I", new Prologue("beforeDispatch", "write")),
            Map.entry("SocketDispatcher.writev(" + FD + "JI)J", new Prologue("beforeDispatch", "writeAll")),
            Map.entry(
                    (Runtime.version().feature() < 25 ? "Socket" : "Unix") + "Dispatcher.close(" + FD + ")V",
                    new Prologue("beforeChannelClose", "closeChannel")),
            Map.entry(
                    "FileChannelImpl.transferTo(JJLjava/nio/channels/WritableByteChannel;)J",
                    new Prologue("beforeTransfer", "transfer")),
            Map.entry("SocketChannelImpl.connect(Ljava/net/SocketAddress;)Z", Prologue.noting("onChannelConnect")),
            Map.entry(
                    "SocketChannelImpl.setOption(Ljava/net/SocketOption;Ljava/lang/Object;)"
                            + "Ljava/nio/channels/SocketChannel;",
                    Prologue.noting("onChannelOption")),
            Map.entry("SocketChannelImpl.sendOutOfBandData(B)I", new Prologue("beforeChannelUse", "sendUrgent")),
            Map.entry("SocketChannelImpl.available()I", new Prologue("beforeChannelUse", "available")),
            Map.entry("SelChImpl.park(IJ)V", new Prologue("beforePark", "park")),
            Map.entry(
                    "ServerSocketChannelImpl.finishAccept(" + FD
                            + "Ljava/net/SocketAddress;)Ljava/nio/channels/SocketChannel;",
                    Prologue.noting("onChannelAccepted")),
            Map.entry(
                    "SelectorImpl.register(Ljava/nio/channels/spi/AbstractSelectableChannel;ILjava/lang/Object;)"
                            + "Ljava/nio/channels/SelectionKey;",
                    Prologue.noting("onKey")),
            Map.entry("EPollSelectorImpl.implClose()V", Prologue.noting("onSelectorClose")));

    /** By the calling class, and the native method's class, name and type. */
    private static final Map<String, Prologue> CALLS = Map.of(
            "EPollSelectorImpl>EPoll.ctl(IIII)I",
            new Prologue("beforeControl", "succeed"),
            "EPollSelectorImpl>EPoll.wait(IJII)I",
            new Prologue("beforeWait", "select"),
            "SocketChannelImpl>Net.shutdown(" + FD + "I)V",
            new Prologue("beforeShutdown", "shutdownChannel"));

    private final Set<String> classes = new HashSet<>();
    private final Set<String> missing = ConcurrentHashMap.newKeySet();

    private JdkRewriter() {
        missing.add(WAKE_UP);
        missing.addAll(METHODS.keySet());
        missing.addAll(CALLS.keySet());
        for (String site : missing) {
            classes.add(classOf(site));
        }
    }

    /** Returns null if every hook is in place, and otherwise what is in the way. */
    public static @Nullable String install(Instrumentation instrumentation) {
        if (!KNOWN_RELEASES.contains(Runtime.version().feature())) {
            return "the agent knows Java 17, 21 and 25, and this is "
                    + Runtime.version().feature();
        }
        JdkRewriter rewriter = new JdkRewriter();
        try {
            defineWrappers();
            // The hooks' own class needs some of these, which must not load before the transformer is there.
            instrumentation.addTransformer(rewriter, true);
            for (String name : rewriter.classes) {
                Class<?> type = Class.forName(name.replace('/', '.'), false, null);
                if (rewriter.lacksHooksIn(name)) {
                    instrumentation.retransformClasses(type);
                }
            }
            JdkHooks.prepare();
        } catch (ReflectiveOperationException | UnmodifiableClassException | RuntimeException | LinkageError e) {
            return e.toString();
        }
        if (!rewriter.missing.isEmpty()) {
            return "this JDK lacks " + new TreeSet<>(rewriter.missing);
        }
        JdkHooks.setFullyHooked();
        return null;
    }

    private static void defineWrappers() throws ReflectiveOperationException {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(Opcodes.V17, Opcodes.ACC_FINAL | Opcodes.ACC_SYNTHETIC, WRAPPERS, null, "java/lang/Object", null);
        CALLS.forEach((site, prologue) -> {
            String[] parts = site.split("[>.]|(?=\\()", 4);
            Wrappers.declare(
                    writer, 0, new Wrappers.Call(PACKAGE + parts[1], parts[2], parts[3]), Wrappers.of(prologue));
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
        String simpleName = name.substring(PACKAGE.length());
        Set<String> placed = new HashSet<>();
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        ClassVisitor wrappers = new Wrappers(writer, WRAPPERS, call -> {
            String site = simpleName + '>' + call.owner().replace(PACKAGE, "") + '.' + call.name() + call.type();
            Prologue prologue = CALLS.get(site);
            placed.add(site);
            return prologue == null ? null : Wrappers.of(prologue);
        });
        new ClassReader(bytes)
                .accept(
                        new ClassVisitor(Opcodes.ASM9, wrappers) {
                            @Override
                            public MethodVisitor visitMethod(
                                    int access, String method, String type, String generic, String[] thrown) {
                                return new Hooked(
                                        super.visitMethod(access, method, type, generic, thrown),
                                        simpleName + '.' + method + type,
                                        type,
                                        placed);
                            }
                        },
                        0);
        byte[] rewritten = writer.toByteArray();
        missing.removeAll(placed);
        return rewritten;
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
            Prologue prologue = METHODS.get(site);
            if (prologue != null) {
                prologue.emit(mv, type);
                placed.add(site);
            }
        }

        @Override
        public void visitInsn(int opcode) {
            if (opcode == Opcodes.ARETURN && site.equals(WAKE_UP)) {
                Bridge.callWithLocals(mv, "onSelectorWoken");
                placed.add(site);
            }
            super.visitInsn(opcode);
        }
    }
}
