package io.nettysmc.engine.verbs;

import java.io.IOException;

/** What the user of an {@link Endpoint} needs of its queue. {@link CompletionQueue} gives the contracts. */
public interface Completions {
    CompletionEvents events();

    long id();

    void arm(boolean solicitedOnly) throws IOException;

    int poll() throws IOException;

    long wrId(int index);

    int status(int index);

    int byteLength(int index);
}
