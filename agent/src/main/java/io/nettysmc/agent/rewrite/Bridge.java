package io.nettysmc.agent.rewrite;

import static java.util.Objects.requireNonNull;

import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.channels.spi.SelectorProvider;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Lets any class call the hooks, which lie in the agent's own class loader. It generates an abstract class in a package
 * of the JDK's, which every loader finds, and a subclass here whose methods call the hooks.
 */
public final class Bridge {
    public static final String PACKAGE = "java.nio.channels.spi";

    private static final String NAME = PACKAGE.replace('.', '/') + "/SmcAgentHooks";
    private static final String SUBCLASS = Type.getInternalName(Bridge.class) + "ToHooks";
    private static final String INSTANCE = "instance";

    /** The type of each hook, by its name. */
    private static final Map<String, String> HOOKS = new HashMap<>();

    private Bridge() {}

    /** Defines both classes, for the public methods of these owners. */
    public static void define(List<Class<?>> owners) throws ReflectiveOperationException {
        ClassWriter base = newClass(NAME, "java/lang/Object", Opcodes.ACC_ABSTRACT);
        ClassWriter subclass = newClass(SUBCLASS, NAME, Opcodes.ACC_FINAL);
        base.visitField(Opcodes.ACC_PRIVATE | Opcodes.ACC_STATIC, INSTANCE, 'L' + NAME + ';', null, null);
        for (Class<?> owner : owners) {
            // At its first call the heap may be full, and the stack has the program's classes, which it might keep.
            MethodHandles.lookup().ensureInitialized(owner);
            for (Method hook : owner.getMethods()) {
                if (hook.getDeclaringClass() == owner) {
                    HOOKS.put(hook.getName(), Type.getMethodDescriptor(hook));
                    addMethods(base, subclass, owner, hook.getName(), Type.getMethodDescriptor(hook));
                }
            }
        }
        MethodHandles.Lookup inJdk = MethodHandles.privateLookupIn(SelectorProvider.class, MethodHandles.lookup());
        Field instance = inJdk.defineClass(base.toByteArray()).getDeclaredField(INSTANCE);
        instance.setAccessible(true);
        instance.set(
                null,
                MethodHandles.lookup()
                        .defineClass(subclass.toByteArray())
                        .getConstructor()
                        .newInstance());
    }

    private static ClassWriter newClass(String name, String parent, int access) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(Opcodes.V17, Opcodes.ACC_PUBLIC | access, name, null, parent, null);
        MethodVisitor constructor = writer.visitMethod(Opcodes.ACC_PUBLIC, "<init>", "()V", null, null);
        constructor.visitVarInsn(Opcodes.ALOAD, 0);
        constructor.visitMethodInsn(Opcodes.INVOKESPECIAL, parent, "<init>", "()V", false);
        finish(constructor, "()V");
        return writer;
    }

    private static void addMethods(ClassWriter base, ClassWriter subclass, Class<?> owner, String hook, String type) {
        String virtual = hook + "Hook";
        base.visitMethod(Opcodes.ACC_PROTECTED | Opcodes.ACC_ABSTRACT, virtual, type, null, null);

        MethodVisitor entry = base.visitMethod(Opcodes.ACC_PUBLIC | Opcodes.ACC_STATIC, hook, type, null, null);
        // Otherwise the engine is compiled into each of the program's callers, again and again as it takes new
        // branches.
        entry.visitAnnotation("Ljdk/internal/vm/annotation/DontInline;", true).visitEnd();
        entry.visitFieldInsn(Opcodes.GETSTATIC, NAME, INSTANCE, 'L' + NAME + ';');
        load(entry, Type.getArgumentTypes(type), 0);
        entry.visitMethodInsn(Opcodes.INVOKEVIRTUAL, NAME, virtual, type, false);
        finish(entry, type);

        MethodVisitor call = subclass.visitMethod(Opcodes.ACC_PROTECTED, virtual, type, null, null);
        load(call, Type.getArgumentTypes(type), 1);
        call.visitMethodInsn(Opcodes.INVOKESTATIC, Type.getInternalName(owner), hook, type, false);
        finish(call, type);
    }

    /** Pushes local variables of these types, from the one at {@code first} on. */
    static void load(MethodVisitor code, Type[] types, int first) {
        int slot = first;
        for (Type type : types) {
            code.visitVarInsn(type.getOpcode(Opcodes.ILOAD), slot);
            slot += type.getSize();
        }
    }

    static void finish(MethodVisitor code, String type) {
        code.visitInsn(Type.getReturnType(type).getOpcode(Opcodes.IRETURN));
        code.visitMaxs(0, 0);
        code.visitEnd();
    }

    /** Calls a hook with as many of the method's first local variables as it takes. */
    static void callWithLocals(MethodVisitor code, String hook) {
        load(code, Type.getArgumentTypes(requireNonNull(HOOKS.get(hook))), 0);
        call(code, hook);
    }

    /** As {@link #callWithLocals}, for a hook whose first argument is on the stack. */
    static void callWithResultAndLocals(MethodVisitor code, String hook) {
        Type[] types = Type.getArgumentTypes(requireNonNull(HOOKS.get(hook)));
        load(code, Arrays.copyOfRange(types, 1, types.length), 0);
        call(code, hook);
    }

    /** Calls a hook whose arguments are on the stack. */
    static void call(MethodVisitor code, String hook) {
        code.visitMethodInsn(Opcodes.INVOKESTATIC, NAME, hook, requireNonNull(HOOKS.get(hook)), false);
    }
}
