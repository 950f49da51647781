package io.nettysmc.agent.hooks;

import io.nettysmc.agent.emulation.Messages;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Knows which copies of Netty's epoll have every hook. Two copies may differ in their prefix or only in their class
 * loader, and one copy may be spread over several loaders. Any thread.
 */
public final class NettyCopies {
    private static final String SOCKET = "channel.unix.Socket";
    private static final String NATIVE = "channel.epoll.Native";
    private static final List<String> USED_BY_SOCKET = List.of(SOCKET, "channel.unix.FileDescriptor");
    private static final List<String> USED_BY_NATIVE = List.of(
            NATIVE, "channel.epoll.LinuxSocket", "channel.DefaultFileRegion", SOCKET, "channel.unix.FileDescriptor");

    // By defining loader, and guarded by the class: the names of the classes that have their hooks, and the packages
    // for which a line has been written.
    private static final Map<@Nullable ClassLoader, Set<String>> HOOKED = new WeakHashMap<>();
    private static final Map<@Nullable ClassLoader, Set<String>> TOLD = new WeakHashMap<>();

    private static final ClassValue<Boolean> FULLY_HOOKED = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return check(type);
        }
    };

    private NettyCopies() {}

    /** The class with this internal name is as expected, and has its hooks. */
    public static void accept(@Nullable ClassLoader loader, String name) {
        add(HOOKED, loader, name.replace('/', '.'));
    }

    /** Says once why a copy stays on TCP. It does so because one of its classes is never accepted. */
    public static void refuse(@Nullable ClassLoader loader, String prefix, String why) {
        String copy = packageOf(prefix);
        if (add(TOLD, loader, copy)) {
            Messages.say("the epoll of " + copy + " stays on TCP: " + why);
        }
    }

    /** Whether a copy's Socket or Native has its hooks, and so have the classes that its loader gives it. */
    static boolean isFullyHooked(Class<?> caller) {
        return FULLY_HOOKED.get(caller);
    }

    private static boolean check(Class<?> caller) {
        boolean isNative = caller.getName().endsWith(NATIVE);
        String prefix =
                caller.getName().substring(0, caller.getName().length() - (isNative ? NATIVE : SOCKET).length());
        for (String role : isNative ? USED_BY_NATIVE : USED_BY_SOCKET) {
            try {
                if (!isHooked(Class.forName(prefix + role, false, caller.getClassLoader()))) {
                    return false;
                }
            } catch (ClassNotFoundException e) {
                refuse(caller.getClassLoader(), prefix, "it has no class " + role);
                return false;
            }
        }
        if (isNative && add(TOLD, caller.getClassLoader(), packageOf(prefix))) {
            Messages.sayOnceWorking("hooked the epoll of " + packageOf(prefix));
        }
        return true;
    }

    private static synchronized boolean isHooked(Class<?> type) {
        return HOOKED.getOrDefault(type.getClassLoader(), Set.of()).contains(type.getName());
    }

    private static String packageOf(String prefix) {
        return prefix.substring(0, prefix.length() - 1).replace('/', '.');
    }

    private static synchronized boolean add(
            Map<@Nullable ClassLoader, Set<String>> names, @Nullable ClassLoader loader, String name) {
        return names.computeIfAbsent(loader, absent -> new HashSet<>()).add(name);
    }
}
