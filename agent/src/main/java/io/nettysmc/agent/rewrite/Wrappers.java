package io.nettysmc.agent.rewrite;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Sends a class's calls of some static methods through synthetic wrappers, since a native method has no code to change.
 * The wrappers are added to the class itself, unless a host class is named.
 */
final class Wrappers extends ClassVisitor {
    private static final String PREFIX = "smc$";

    /** A static method. */
    record Call(String owner, String name, String type) {}

    /** The code of a wrapper, but for its last instruction. */
    @FunctionalInterface
    interface Body {
        void emit(MethodVisitor code, Call original);
    }

    private final Function<Call, @Nullable Body> bodies;
    private final Map<Call, Body> used = new LinkedHashMap<>();
    private final @Nullable String host;
    private String className = "";

    /** {@code bodies} returns null for a call that stays as it is. */
    Wrappers(ClassVisitor next, Function<Call, @Nullable Body> bodies) {
        this(next, null, bodies);
    }

    /**
     * For a class that is loaded, and so can gain no method. Each wrapper must have been {@linkplain #declare declared}
     * in {@code host}.
     */
    Wrappers(ClassVisitor next, @Nullable String host, Function<Call, @Nullable Body> bodies) {
        super(Opcodes.ASM9, next);
        this.host = host;
        this.bodies = bodies;
    }

    static Body of(Prologue prologue) {
        return (code, original) -> {
            prologue.emit(code, original.type);
            callOriginal(code, original);
        };
    }

    /** See {@link Prologue}. */
    static Body divert(String first, String instead) {
        return of(new Prologue(first, instead));
    }

    /** For a method that returns nothing: the hook takes note of a call that has succeeded. */
    static Body followedBy(String hook) {
        return (code, original) -> {
            callOriginal(code, original);
            Bridge.callWithLocals(code, hook);
        };
    }

    /** The hook takes the method's result and its first arguments, and gives the result. */
    static Body filteredBy(String hook, int numArguments) {
        return (code, original) -> {
            callOriginal(code, original);
            Bridge.load(code, Arrays.copyOf(Type.getArgumentTypes(original.type), numArguments), 0);
            Bridge.call(code, hook);
        };
    }

    static void callOriginal(MethodVisitor code, Call original) {
        Bridge.load(code, Type.getArgumentTypes(original.type), 0);
        code.visitMethodInsn(Opcodes.INVOKESTATIC, original.owner, original.name, original.type, false);
    }

    /** The names of the methods whose calls have been wrapped. */
    Set<String> wrapped() {
        return used.keySet().stream().map(Call::name).collect(Collectors.toSet());
    }

    @Override
    public void visit(int version, int access, String name, String generic, String parent, String[] interfaces) {
        className = name;
        super.visit(version, access, name, generic, parent, interfaces);
    }

    @Override
    public MethodVisitor visitMethod(int access, String method, String methodType, String generic, String[] thrown) {
        return new MethodVisitor(Opcodes.ASM9, super.visitMethod(access, method, methodType, generic, thrown)) {
            @Override
            public void visitMethodInsn(int opcode, String owner, String name, String type, boolean isInterface) {
                Call call = new Call(owner, name, type);
                Body body = opcode == Opcodes.INVOKESTATIC ? bodies.apply(call) : null;
                if (body == null) {
                    super.visitMethodInsn(opcode, owner, name, type, isInterface);
                } else {
                    used.put(call, body);
                    super.visitMethodInsn(opcode, host == null ? className : host, PREFIX + name, type, false);
                }
            }
        };
    }

    @Override
    public void visitEnd() {
        if (host == null) {
            used.forEach((call, body) -> declare(cv, Opcodes.ACC_PRIVATE, call, body));
        }
        super.visitEnd();
    }

    static void declare(ClassVisitor target, int access, Call call, Body body) {
        MethodVisitor code = target.visitMethod(
                access | Opcodes.ACC_STATIC | Opcodes.ACC_SYNTHETIC, PREFIX + call.name, call.type, null, null);
        body.emit(code, call);
        Bridge.finish(code, call.type);
    }
}
