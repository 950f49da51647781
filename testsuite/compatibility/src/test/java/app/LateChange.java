package app;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;

/** An agent that precedes ours, and a program that has it give a hooked class a form which ours cannot read. */
public final class LateChange implements ClassFileTransformer {
    /** Where a class file has the low byte of its major version. */
    private static final int VERSION = 7;

    private static Instrumentation instrumentation;
    private static volatile Class<?> changed;

    public static void premain(String arguments, Instrumentation given) {
        instrumentation = given;
        given.addTransformer(new LateChange(), true);
    }

    public static void main(String[] args) throws Exception {
        changed = Class.forName("sun.nio.ch.SocketDispatcher");
        instrumentation.retransformClasses(changed);
        System.out.println("result=" + new Exchange("nio").call());
        System.out.println("sentByTheAgent=" + Exchange.count("TCP_BYTES_SENT"));
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        if (old == null || old != changed) {
            return null;
        }
        byte[] newer = bytes.clone();
        newer[VERSION] = Byte.MAX_VALUE;
        return newer;
    }
}
