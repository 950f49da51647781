package io.nettysmc.agent.rewrite;

import io.nettysmc.agent.hooks.HookClasses;
import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.IllegalClassFormatException;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.tree.ClassNode;

/** Stands in for the JVM: it shows classes to one rewriter, and changes none that is running. */
final class Rewriting {
    static {
        try {
            List<Class<?>> hooks = new ArrayList<>(HookClasses.ALL);
            hooks.add(WrappersTest.Hooks.class);
            Bridge.define(hooks);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    private ClassFileTransformer transformer;

    /** What a rewriter is installed with. Classes that it has retransformed are first put through {@code change}. */
    Instrumentation instrumentation(Consumer<ClassNode> change, Class<?>... loaded) {
        return (Instrumentation) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Instrumentation.class}, (self, method, arguments) -> {
                    switch (method.getName()) {
                        case "addTransformer" -> transformer = (ClassFileTransformer) arguments[0];
                        case "getAllLoadedClasses" -> {
                            return loaded;
                        }
                        case "retransformClasses" -> {
                            for (Class<?> type : (Class<?>[]) arguments[0]) {
                                String name = type.getName().replace('.', '/');
                                transform(type.getClassLoader(), name, changed(fileOf(name), change));
                            }
                        }
                        default -> throw new UnsupportedOperationException(method.getName());
                    }
                    return null;
                });
    }

    /** Returns null if the class is left as it is. */
    byte[] transform(ClassLoader loader, String name, byte[] file) throws IllegalClassFormatException {
        return transformer.transform(loader, name, null, null, file);
    }

    static byte[] fileOf(String name) throws IOException {
        try (InputStream file = ClassLoader.getSystemResourceAsStream(name + ".class")) {
            return file.readAllBytes();
        }
    }

    static ClassNode parse(byte[] file) {
        ClassNode node = new ClassNode();
        new ClassReader(file).accept(node, 0);
        return node;
    }

    static byte[] changed(byte[] file, Consumer<ClassNode> change) {
        ClassNode node = parse(file);
        change.accept(node);
        ClassWriter writer = new ClassWriter(0);
        node.accept(writer);
        return writer.toByteArray();
    }
}
