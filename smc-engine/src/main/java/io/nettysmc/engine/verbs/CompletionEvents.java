package io.nettysmc.engine.verbs;

import java.io.IOException;

/** Tells which armed queues have fired. One loop's queues on a device share it, and so share one descriptor. */
public interface CompletionEvents {
    /** What {@link #next} returns if no queue has fired. */
    long NONE = 0;

    /** Readable while {@link #next} has something. Take it out of epoll, never close it. */
    int fd();

    /** Takes and acknowledges an event, and returns the {@link Completions#id} of its queue. Never blocks. */
    long next() throws IOException;
}
