package io.nettysmc.channel;

import static java.util.Objects.requireNonNull;

import io.netty.channel.IoHandlerContext;
import io.nettysmc.engine.loop.Tasks;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import org.jspecify.annotations.Nullable;

/** Tells the engine about the event loop's tasks, and the event loop about the time that the engine has worked. */
final class EventLoopTasks implements Tasks {
    // Later releases of 4.2 have these, for groups that suspend idle loops.
    private static final @Nullable MethodHandle SHOULD_REPORT =
            find("shouldReportActiveIoTime", MethodType.methodType(boolean.class));
    private static final @Nullable MethodHandle REPORT =
            find("reportActiveIoTime", MethodType.methodType(void.class, long.class));

    private @Nullable IoHandlerContext context;

    /** Takes the event loop's context, before each turn. */
    void use(IoHandlerContext current) {
        if (context != current) {
            context = current;
        }
    }

    private IoHandlerContext context() {
        return requireNonNull(context);
    }

    private static @Nullable MethodHandle find(String name, MethodType type) {
        try {
            return MethodHandles.lookup().findVirtual(IoHandlerContext.class, name, type);
        } catch (ReflectiveOperationException e) {
            return null;
        }
    }

    @Override
    public boolean canBlock() {
        return context().canBlock();
    }

    @Override
    public long delayNanos(long now) {
        return context().deadlineNanos() == -1 ? NONE : context().delayNanos(now);
    }

    void reportActiveTime(long nanos) {
        try {
            if (SHOULD_REPORT != null && REPORT != null && (boolean) SHOULD_REPORT.invokeExact(context())) {
                REPORT.invokeExact(context(), nanos);
            }
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable t) {
            throw new IllegalStateException("Neither method declares an exception", t);
        }
    }
}
