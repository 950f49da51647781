package io.nettysmc.agent.hooks;

import java.util.function.Consumer;

/**
 * Keeps BlockHound from reporting the agent's own calls on a loop: its spinning, its locks, and the loading of its
 * library. They stand in for system calls that BlockHound allows, and none of them runs a handler.
 */
public final class BlockHoundHooks {
    private static final StackWalker STACK = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

    private BlockHoundHooks() {}

    /** BlockHound has found a blocking call on a loop. Returns whom it tells. */
    public static Consumer<?> chooseReporter(Consumer<?> reporter) {
        try {
            // The frames above BlockHound's own are this hook's.
            boolean inAgent = STACK.walk(frames -> frames.map(StackWalker.StackFrame::getDeclaringClass)
                    .dropWhile(type -> !type.getName().endsWith(".BlockHoundRuntime"))
                    .anyMatch(type -> type.getClassLoader() == BlockHoundHooks.class.getClassLoader()));
            return inAgent ? call -> {} : reporter;
        } catch (Throwable t) {
            return reporter;
        }
    }
}
