package app;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Loads copies of Netty that have one prefix, most with a change to their Socket that could bypass a hook. It prints
 * whether the agent adopts the sockets of each.
 */
final class Copies {
    private static final String SOCKET = "io/netty/channel/unix/Socket";

    private Copies() {}

    public static void main(String[] args) throws Exception {
        ClassLoader first = new Copy(socket -> {});
        run("unchanged", first);
        run(
                "newNative",
                new Copy(socket -> socket.visitMethod(
                        Opcodes.ACC_PRIVATE | Opcodes.ACC_STATIC | Opcodes.ACC_NATIVE,
                        "sendToPeer",
                        "(IJI)I",
                        null,
                        null)));
        run("nestmate", new Copy(socket -> socket.visitNestMember(SOCKET + "$Writer")));
        run("methodReference", new Copy(Copies::referToANative));
        run("unchangedAfterOthers", first);
    }

    private static void referToANative(ClassWriter socket) {
        MethodVisitor code = socket.visitMethod(Opcodes.ACC_STATIC, "sender", "()Ljava/lang/Object;", null, null);
        code.visitLdcInsn(new Handle(Opcodes.H_INVOKESTATIC, SOCKET, "sendAddress", "(IJII)I", false));
        code.visitInsn(Opcodes.ARETURN);
        code.visitMaxs(1, 0);
    }

    private static void run(String name, ClassLoader copy) throws Exception {
        long before = bytesSent();
        Object result = ((Callable<?>) copy.loadClass(Exchange.class.getName())
                        .getConstructor(String.class)
                        .newInstance("epoll"))
                .call();
        System.out.println(name + '=' + result + (bytesSent() > before ? ", adopted" : ", left alone"));
    }

    private static long bytesSent() throws ReflectiveOperationException {
        return Exchange.count("TCP_BYTES_SENT") + Exchange.count("SHARED_MEMORY_BYTES_SENT");
    }

    /** Defines Netty and the programs anew, from the class path. */
    private static final class Copy extends URLClassLoader {
        private final Consumer<ClassWriter> change;

        Copy(Consumer<ClassWriter> change) {
            super(new URL[0], getSystemClassLoader());
            this.change = change;
        }

        @Override
        protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.startsWith("io.netty.") && !name.startsWith("app.")) {
                return super.loadClass(name, resolve);
            }
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : define(name);
        }

        private Class<?> define(String name) throws ClassNotFoundException {
            try (InputStream file = getResourceAsStream(name.replace('.', '/') + ".class")) {
                if (file == null) {
                    throw new ClassNotFoundException(name);
                }
                byte[] bytes = file.readAllBytes();
                if (name.replace('.', '/').equals(SOCKET)) {
                    ClassWriter writer = new ClassWriter(0);
                    new ClassReader(bytes).accept(writer, 0);
                    change.accept(writer);
                    bytes = writer.toByteArray();
                }
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }
}
