package app;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * An agent that precedes ours, and a program. Each allocation and each call of the engine in our hooks and sockets
 * throws once, in an {@link Exchange} of its own. The argument is the transport.
 */
public final class FaultyHooks implements ClassFileTransformer {
    /** Our agent's classes see only the JDK's, so they find the faults among the system properties. */
    private static final String KEY = "app.faults";

    private static final String CLASSES =
            "io/nettysmc/agent/(hooks/.*|emulation/(Descriptor|App|Streams|Controls|Options|Interests|KernelCalls).*)";

    /** These read a field. */
    private static final Set<String> INFALLIBLE = Set.of("isOpen", "errno", "is");

    private static final Set<String> PASSED = ConcurrentHashMap.newKeySet();
    private static final AtomicReference<String> AIM = new AtomicReference<>("");
    private static final Queue<Throwable> LOGGED = new ConcurrentLinkedQueue<>();
    private static volatile Throwable fault;

    public static void premain(String arguments, Instrumentation instrumentation) {
        System.getProperties().put(KEY, (Consumer<String>) FaultyHooks::pass);
        instrumentation.addTransformer(new FaultyHooks());
    }

    private static void pass(String site) {
        PASSED.add(site);
        String aim = AIM.get();
        if (aim.equals(site) && AIM.compareAndSet(aim, "")) {
            if (fault instanceof Error error) {
                throw error;
            }
            throw (RuntimeException) fault;
        }
    }

    public static void main(String[] args) throws Exception {
        Logger.getLogger("").addHandler(new Recorder());
        new Exchange(args[0]).call(); // What happens once in a process's life is left out.
        PASSED.clear();
        new Exchange(args[0]).call();

        Map<String, Integer> tally = new TreeMap<>(Map.of("exact", 0, "failed", 0));
        int turn = 0;
        for (String site : new TreeSet<>(PASSED)) {
            // None has a message, so that a line which says only null would show.
            fault = List.of(new OutOfMemoryError(), new IllegalStateException(), new NoClassDefFoundError())
                    .get(turn++ % 3);
            AIM.set(site);
            try {
                String result = new Exchange(args[0]).call();
                if (LOGGED.contains(fault)) {
                    throw new AssertionError("Netty has met the fault");
                }
                tally.merge(AIM.getAndSet("").isEmpty() ? result : "notReached", 1, Integer::sum);
            } catch (Exception | Error e) {
                new AssertionError("After " + fault + " at " + site, e).printStackTrace();
                System.exit(1);
            }
        }
        tally.forEach((result, count) -> System.out.println(result + '=' + count));
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        if (name == null || !name.matches(CLASSES)) {
            return null;
        }
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        new ClassReader(bytes)
                .accept(
                        new ClassVisitor(Opcodes.ASM9, writer) {
                            @Override
                            public MethodVisitor visitMethod(
                                    int access, String method, String type, String generic, String[] thrown) {
                                return new Sites(
                                        super.visitMethod(access, method, type, generic, thrown),
                                        name + '.' + method + type);
                            }
                        },
                        0);
        return writer.toByteArray();
    }

    private static final class Sites extends MethodVisitor {
        private final String method;
        private int count;

        Sites(MethodVisitor next, String method) {
            super(Opcodes.ASM9, next);
            this.method = method;
        }

        /** The call goes after the instruction, since stack map frames name a new object by the offset of its NEW. */
        @Override
        public void visitTypeInsn(int opcode, String type) {
            super.visitTypeInsn(opcode, type);
            if (opcode == Opcodes.NEW) {
                site(type);
            }
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String name, String type, boolean isInterface) {
            if (owner.startsWith("io/nettysmc/engine/") && !INFALLIBLE.contains(name)) {
                site(name);
            }
            super.visitMethodInsn(opcode, owner, name, type, isInterface);
        }

        private void site(String what) {
            String object = "Ljava/lang/Object;";
            mv.visitMethodInsn(
                    Opcodes.INVOKESTATIC, "java/lang/System", "getProperties", "()Ljava/util/Properties;", false);
            mv.visitLdcInsn(KEY);
            mv.visitMethodInsn(Opcodes.INVOKEINTERFACE, "java/util/Map", "get", '(' + object + ')' + object, true);
            mv.visitLdcInsn(method + " #" + count++ + ' ' + what);
            mv.visitMethodInsn(
                    Opcodes.INVOKEINTERFACE, "java/util/function/Consumer", "accept", '(' + object + ")V", true);
        }
    }

    /** Netty logs what it catches and can give to no handler. */
    private static final class Recorder extends Handler {
        @Override
        public void publish(LogRecord record) {
            for (Throwable cause = record.getThrown(); cause != null; cause = cause.getCause()) {
                LOGGED.add(cause);
            }
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    }
}
