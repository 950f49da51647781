package io.nettysmc.agent.hooks;

import java.util.List;

/** The classes whose public methods the rewritten classes call. */
public final class HookClasses {
    public static final List<Class<?>> ALL = List.of(
            NettyHooks.class,
            NettyStreamHooks.class,
            JdkHooks.class,
            JdkSelectorHooks.class,
            JdkStreamHooks.class,
            OptionHooks.class,
            BlockHoundHooks.class);

    private HookClasses() {}
}
