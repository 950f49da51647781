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
    /** A static method. */
    record Call(String owner, String name, String type) {}

    /** The code of a wrapper, but for its last instruction. */
    @FunctionalInterface
    interface Body {
        void emit(MethodVisitor code, Call original);

        /** What all that code passes through. */
        default MethodVisitor filter(MethodVisitor code, Call original) {
            return code;
        }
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

    /** See {@link Around}. */
    static Body around(String instead, @Nullable String after) {
        return new Body() {
            @Override
            public void emit(MethodVisitor code, Call original) {
                callOriginal(code, original);
            }

            @Override
            public MethodVisitor filter(MethodVisitor code, Call original) {
                return new Around(instead, after).addTo(code, null, original.type);
            }
        };
    }

    /** First calls a hook with the native's class, which tells copies of it apart, and its first arguments. */
    static Body afterTelling(String hook, int numArguments, Body rest) {
        return new Body() {
            @Override
            public void emit(MethodVisitor code, Call original) {
                rest.emit(code, original);
            }

            @Override
            public MethodVisitor filter(MethodVisitor code, Call original) {
                code.visitLdcInsn(Type.getObjectType(original.owner));
                Bridge.load(code, Arrays.copyOf(Type.getArgumentTypes(original.type), numArguments), 0);
                Bridge.call(code, hook);
                return rest.filter(code, original);
            }
        };
    }

    /** For a method that returns nothing: the hook takes note of a call that has succeeded. */
    static Body followedBy(String hook) {
        return (code, original) -> {
            callOriginal(code, original);
            Bridge.callWithLocals(code, hook);
        };
    }

    /** The hook takes the method's result and its first arguments, and gives the result. */
    static Body filteredBy(String hook) {
        return (code, original) -> {
            callOriginal(code, original);
            Bridge.callWithResultAndLocals(code, hook);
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
                    super.visitMethodInsn(
                            opcode, host == null ? className : host, nameOf(className, call), type, false);
                }
            }
        };
    }

    @Override
    public void visitEnd() {
        if (host == null) {
            used.forEach((call, body) -> declare(cv, Opcodes.ACC_PRIVATE, className, call, body));
        }
        super.visitEnd();
    }

    /** Each caller has a wrapper of its own. */
    private static String nameOf(String caller, Call call) {
        return "smc$" + caller.substring(caller.lastIndexOf('/') + 1) + '$' + call.name;
    }

    static void declare(ClassVisitor target, int access, String caller, Call call, Body body) {
        MethodVisitor code = target.visitMethod(
                access | Opcodes.ACC_STATIC | Opcodes.ACC_SYNTHETIC, nameOf(caller, call), call.type, null, null);
        MethodVisitor filtered = body.filter(code, call);
        filtered.visitCode();
        body.emit(filtered, call);
        Bridge.finish(filtered, call.type);
    }
}
