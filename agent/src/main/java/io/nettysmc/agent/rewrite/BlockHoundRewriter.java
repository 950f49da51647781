package io.nettysmc.agent.rewrite;

import io.nettysmc.agent.emulation.Messages;
import io.nettysmc.agent.hooks.BlockHoundHooks;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Puts {@link BlockHoundHooks} where BlockHound is about to report a call. Its own way to allow calls is a service on
 * the class path, which a BlockHound that starts first, or that a program builds by hand, would never load.
 */
public final class BlockHoundRewriter implements ClassFileTransformer {
    private static final String RUNTIME = "reactor/blockhound/BlockHoundRuntime";

    private BlockHoundRewriter() {}

    /** It precedes the other rewriters, since the agent would break a program beside a BlockHound without the hook. */
    public static void install(Instrumentation instrumentation) {
        instrumentation.addTransformer(new BlockHoundRewriter(), true);
        for (Class<?> loaded : instrumentation.getAllLoadedClasses()) {
            if (loaded.getName().replace('.', '/').equals(RUNTIME)) {
                try {
                    instrumentation.retransformClasses(loaded);
                } catch (UnmodifiableClassException e) {
                    throw new IllegalStateException("BlockHound cannot be made to allow the agent's calls", e);
                }
            }
        }
    }

    @Override
    public byte @Nullable [] transform(
            @Nullable ClassLoader loader,
            @Nullable String name,
            @Nullable Class<?> old,
            ProtectionDomain domain,
            byte[] bytes) {
        if (!RUNTIME.equals(name)) {
            return null;
        }
        try {
            ClassWriter writer = new ClassWriter(0);
            Reports reports = new Reports(writer);
            new ClassReader(bytes).accept(reports, 0);
            if (reports.found) {
                return writer.toByteArray();
            }
            Messages.say("this release of BlockHound is unknown, and may report the agent's own calls");
        } catch (RuntimeException | Error e) {
            Messages.say("BlockHound could not be rewritten, and may report the agent's own calls: " + e);
        }
        return null;
    }

    /** Passes the callback through the hook wherever it is read. */
    private static final class Reports extends ClassVisitor {
        boolean found;

        Reports(ClassVisitor next) {
            super(Opcodes.ASM9, next);
        }

        @Override
        public MethodVisitor visitMethod(int access, String method, String type, String generic, String[] thrown) {
            return new MethodVisitor(Opcodes.ASM9, super.visitMethod(access, method, type, generic, thrown)) {
                @Override
                public void visitFieldInsn(int opcode, String owner, String field, String fieldType) {
                    super.visitFieldInsn(opcode, owner, field, fieldType);
                    if (opcode == Opcodes.GETSTATIC
                            && field.equals("blockingMethodConsumer")
                            && fieldType.equals("Ljava/util/function/Consumer;")) {
                        Bridge.call(mv, "chooseReporter");
                        found = true;
                    }
                }
            };
        }
    }
}
