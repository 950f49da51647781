package io.nettysmc.agent.rewrite;

import io.nettysmc.agent.emulation.Streams;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * The hooks around a method's own code, which returns nothing or a number.
 *
 * @param instead the hook that is called first, and returns the method's result or as {@link Streams} says
 * @param after the hook that follows the own code however that ends, and takes its result, or 0, before the arguments
 */
record Around(String instead, @Nullable String after) {
    /** Returns what adds them to a method of this type. {@code owner} is null if the method is static. */
    MethodVisitor addTo(MethodVisitor next, @Nullable String owner, String type) {
        return new MethodVisitor(Opcodes.ASM9, next) {
            private final Label start = new Label();

            @Override
            public void visitCode() {
                super.visitCode();
                callInstead(mv, Type.getReturnType(type));
                mv.visitLabel(start);
            }

            @Override
            public void visitInsn(int opcode) {
                if (after != null && opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN) {
                    pushResult(mv, opcode);
                    Bridge.callWithResultAndLocals(mv, after);
                }
                super.visitInsn(opcode);
            }

            /** The handler is declared last, so that the method's own come first. */
            @Override
            public void visitMaxs(int stack, int locals) {
                if (after != null) {
                    Label handler = new Label();
                    mv.visitLabel(handler);
                    mv.visitTryCatchBlock(start, handler, handler, null);
                    Object[] arguments = frameOf(owner, type);
                    mv.visitFrame(Opcodes.F_FULL, arguments.length, arguments, 1, new Object[] {"java/lang/Throwable"});
                    mv.visitInsn(Opcodes.LCONST_0);
                    Bridge.callWithResultAndLocals(mv, after);
                    mv.visitInsn(Opcodes.ATHROW);
                }
                super.visitMaxs(stack, locals);
            }
        };
    }

    private void callInstead(MethodVisitor code, Type result) {
        Label top = new Label();
        code.visitLabel(top);
        code.visitFrame(Opcodes.F_SAME, 0, null, 0, null);
        Bridge.callWithLocals(code, instead);

        Label answered = jumpIf(code, Opcodes.IFNE, Streams.AGAIN);
        code.visitInsn(Opcodes.POP2);
        code.visitJumpInsn(Opcodes.GOTO, top);
        land(code, answered);

        Label own = jumpIf(code, Opcodes.IFEQ, Streams.KERNEL);
        if (result.getSort() == Type.INT) {
            code.visitInsn(Opcodes.L2I);
        }
        code.visitInsn(result.getOpcode(Opcodes.IRETURN));
        land(code, own);
        code.visitInsn(Opcodes.POP2);
    }

    /** Compares the long on the stack, which stays there. */
    private static Label jumpIf(MethodVisitor code, int opcode, long value) {
        Label target = new Label();
        code.visitInsn(Opcodes.DUP2);
        code.visitLdcInsn(value);
        code.visitInsn(Opcodes.LCMP);
        code.visitJumpInsn(opcode, target);
        return target;
    }

    private static void land(MethodVisitor code, Label target) {
        code.visitLabel(target);
        code.visitFrame(Opcodes.F_SAME1, 0, null, 1, new Object[] {Opcodes.LONG});
    }

    private static void pushResult(MethodVisitor code, int returnOpcode) {
        switch (returnOpcode) {
            case Opcodes.LRETURN -> code.visitInsn(Opcodes.DUP2);
            case Opcodes.IRETURN -> {
                code.visitInsn(Opcodes.DUP);
                code.visitInsn(Opcodes.I2L);
            }
            default -> code.visitInsn(Opcodes.LCONST_0);
        }
    }

    private static Object[] frameOf(@Nullable String owner, String type) {
        List<Object> locals = new ArrayList<>();
        if (owner != null) {
            locals.add(owner);
        }
        for (Type argument : Type.getArgumentTypes(type)) {
            locals.add(
                    switch (argument.getSort()) {
                        case Type.LONG -> Opcodes.LONG;
                        case Type.OBJECT, Type.ARRAY -> argument.getInternalName();
                        default -> Opcodes.INTEGER;
                    });
        }
        return locals.toArray();
    }
}
