package io.nettysmc.engine.linux;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;

/** Gives back what a set-up has acquired so far, newest first, unless the set-up gets as far as {@link #commit}. */
public final class Rollback implements AutoCloseable {
    private final Deque<Runnable> steps = new ArrayDeque<>();

    /** Returns {@code resource}, having noted how to give it back. */
    public <T> T hold(T resource, Consumer<T> giveBack) {
        try {
            steps.push(() -> giveBack.accept(resource));
        } catch (OutOfMemoryError e) {
            giveBack.accept(resource);
            throw e;
        }
        return resource;
    }

    public void commit() {
        steps.clear();
    }

    @Override
    public void close() {
        steps.forEach(Runnable::run);
        steps.clear();
    }
}
