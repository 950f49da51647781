package io.nettysmc.engine.loop;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What is given up when a job, timer, watcher or poller throws: an attempt, a connection or a link. The work that threw
 * is half done, so the scope must rely on as little of its own state as it can.
 */
public final class FaultScope {
    private final Consumer<Throwable> onFault;

    // While the scope waits in its loop's FaultBoundary. The list is made of these fields, since the heap is full then.
    @Nullable
    Throwable unhandled;

    @Nullable
    FaultScope next;

    /** If {@code onFault} runs out of memory it is called again later, so it must be safe to repeat. */
    public FaultScope(Consumer<Throwable> onFault) {
        this.onFault = onFault;
    }

    /** A scope that has nothing to give up, for work that is tried again by itself. */
    public static FaultScope ofRepeatedWork() {
        return new FaultScope(cause -> {});
    }

    /** Gives up, on the loop. A scope calls this on a larger one when it cannot contain the fault. */
    public void onFault(Throwable cause) {
        onFault.accept(cause);
    }
}
