package io.nettysmc.engine.wire;

import java.io.IOException;

/** A peer's bytes are not a message that can be used. */
public final class MalformedMessageException extends IOException {
    private static final long serialVersionUID = 1L;

    MalformedMessageException(String message) {
        super(message);
    }

    static void check(boolean sound, String otherwise) throws MalformedMessageException {
        if (!sound) {
            throw new MalformedMessageException(otherwise);
        }
    }
}
