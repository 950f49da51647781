package io.nettysmc.agent.rewrite;

import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * What a method does before its own code.
 *
 * @param first the hook that is called first
 * @param instead the hook whose result is returned if {@code first} says so, or null if that only takes note
 */
record Prologue(String first, @Nullable String instead) {
    static Prologue noting(String hook) {
        return new Prologue(hook, null);
    }

    /** Adds it at the start of a method of this type. */
    void emit(MethodVisitor code, String type) {
        Bridge.callWithLocals(code, first);
        if (instead != null) {
            Label own = new Label();
            code.visitJumpInsn(Opcodes.IFEQ, own);
            Bridge.callWithLocals(code, instead);
            code.visitInsn(Type.getReturnType(type).getOpcode(Opcodes.IRETURN));
            code.visitLabel(own);
            code.visitFrame(Opcodes.F_SAME, 0, null, 0, null);
            code.visitInsn(Opcodes.NOP); // The method's own code may begin with a frame too.
        }
    }
}
