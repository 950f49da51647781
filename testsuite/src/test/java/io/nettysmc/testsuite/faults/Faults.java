package io.nettysmc.testsuite.faults;

import java.io.Serializable;
import java.lang.invoke.CallSite;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Notes the sites that one thread passes while it is armed, and fails a chosen one, once. */
public final class Faults {
    private static final int ENOMEM = 12;

    /** One wrapper serves many callers, so a site is known by this many frames. */
    private static final int DEPTH = 3;

    /** An allocation or a system call, and the way to it. */
    record Site(String call, List<String> frames) implements Serializable {
        boolean isAllocation() {
            return call.equals("new");
        }
    }

    private static final Set<Site> PASSED = new LinkedHashSet<>();
    private static volatile Thread armed;
    private static Site target;

    private Faults() {}

    /** Forgets what has been passed, and will fail {@code site} unless that is null. */
    static void aimAt(Site site) {
        PASSED.clear();
        target = site;
    }

    static Set<Site> passed() {
        return new LinkedHashSet<>(PASSED);
    }

    static void whileArmed(Runnable work) {
        armed = Thread.currentThread();
        try {
            work.run();
        } finally {
            armed = null;
        }
    }

    public static void allocate() {
        if (fails("new")) {
            throw new OutOfMemoryError("injected");
        }
    }

    public static boolean fails(String call) {
        if (armed != Thread.currentThread()) {
            return false;
        }
        List<String> frames = StackWalker.getInstance()
                .walk(stack -> stack.skip(1)
                        .filter(frame -> frame.getClassName().startsWith("io.nettysmc.")
                                && !frame.getClassName().contains(".testsuite."))
                        .limit(DEPTH)
                        .map(frame ->
                                frame.getFileName() + ':' + frame.getLineNumber() + '@' + frame.getByteCodeIndex())
                        .toList());
        Site site = new Site(call, frames);
        return PASSED.add(site) && site.equals(target);
    }

    /** Links a system call so that it returns -ENOMEM in place of running, when its turn has come. */
    public static CallSite link(MethodHandles.Lookup caller, String name, MethodType type, MethodHandle call)
            throws ReflectiveOperationException {
        MethodHandle test = MethodHandles.lookup()
                .findStatic(Faults.class, "fails", MethodType.methodType(boolean.class, String.class))
                .bindTo(name);
        MethodHandle failure = MethodHandles.dropArguments(
                MethodHandles.constant(type.returnType(), -ENOMEM), 0, type.parameterList());
        return new ConstantCallSite(MethodHandles.guardWithTest(test, failure, call));
    }
}
