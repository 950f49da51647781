package io.nettysmc.agent.rewrite;

import io.nettysmc.agent.emulation.Descriptors;
import io.nettysmc.agent.emulation.Messages;
import io.nettysmc.agent.hooks.JdkNumbers;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.lang.invoke.MethodHandles;
import java.security.ProtectionDomain;
import java.util.HashMap;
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
    private static final String FAMILY = "Ljava/net/ProtocolFamily;";
    private static final String OPTION = "Ljava/net/SocketOption;";
    private static final String OBJECT = "Ljava/lang/Object;";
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

    /** By the calling class, and the static method's class, name and type. */
    private static final Map<String, Wrappers.Body> CALLS = calls();

    private final Set<String> sites = new HashSet<>();
    private final Set<String> classes = new HashSet<>();
    private final Set<String> missing = ConcurrentHashMap.newKeySet();

    /** Each class as it last was with all its hooks. */
    private final Map<String, byte[]> lastHooked = new ConcurrentHashMap<>();

    /** What has kept a class from its first hooks. The JVM drops what a transformer throws. */
    private volatile @Nullable Throwable failure;

    private static Map<String, Wrappers.Body> calls() {
        Map<String, Wrappers.Body> calls = new HashMap<>();
        calls.put("EPollSelectorImpl>EPoll.ctl(IIII)I", Wrappers.divert("beforeControl", "succeed"));
        calls.put("EPollSelectorImpl>EPoll.wait(IJII)I", Wrappers.divert("beforeWait", "waitMillis"));
        if (Runtime.version().feature() >= 25) {
            calls.put("EPollSelectorImpl>Poller.pollSelector(IJ)V", Wrappers.divert("beforeWait", "pauseSelector"));
        }
        String net = "SocketChannelImpl>Net.";
        calls.put(
                net + "connect(" + FAMILY + FD + "Ljava/net/SocketAddress;)I",
                Wrappers.of(Prologue.noting("onChannelConnect")));
        calls.put(net + "shutdown(" + FD + "I)V", Wrappers.divert("beforeShutdown", "shutdownChannel"));
        calls.put(net + "setSocketOption(" + FD + OPTION + OBJECT + ")V", OptionSites.channelSetter(1));
        calls.put(net + "setSocketOption(" + FD + FAMILY + OPTION + OBJECT + ")V", OptionSites.channelSetter(2));
        calls.put(net + "getSocketOption(" + FD + OPTION + ')' + OBJECT, OptionSites.channelGetter(1));
        calls.put(net + "getSocketOption(" + FD + FAMILY + OPTION + ')' + OBJECT, OptionSites.channelGetter(2));
        return Map.copyOf(calls);
    }

    private JdkRewriter() {
        sites.add(WAKE_UP);
        sites.addAll(METHODS.keySet());
        sites.addAll(CALLS.keySet());
        missing.addAll(sites);
        for (String site : sites) {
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
        CALLS.forEach((site, body) -> {
            String[] parts = site.split("[>.]|(?=\\()", 4);
            Wrappers.declare(writer, 0, new Wrappers.Call(PACKAGE + parts[1], parts[2], parts[3]), body);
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
            return CALLS.get(site);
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
