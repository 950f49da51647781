package io.nettysmc.engine.stream;

import io.nettysmc.engine.linux.ErrnoException;
import java.io.IOException;

/** Takes the output from the application's last byte to the FIN. */
final class OutputEnd {
    private enum State {
        NOT_ASKED,
        /** Waiting until no replay can be needed. */
        DELIVERING,
        FLUSHING_END
    }

    private final Sender sender;
    private final TcpOutput output;
    private State state = State.NOT_ASKED;
    private boolean held;

    OutputEnd(Sender sender, TcpOutput output) {
        this.sender = sender;
        this.output = output;
    }

    boolean hasBegun() {
        return state != State.NOT_ASKED;
    }

    void begin() {
        sender.beginClosing();
        if (state == State.NOT_ASKED) {
            state = State.DELIVERING;
        }
    }

    /** While it is held, the end waits. It must not have got beyond delivering. */
    void setHeld(boolean value) {
        held = value;
    }

    /** Goes as far as it can. The output must not be finished. */
    void step(StreamContext context, boolean closing) throws IOException {
        if (state == State.DELIVERING && !held && sender.isDelivered()) {
            state = State.FLUSHING_END;
            if (output.carriesControl()) {
                output.sendControl(Records.bare(Records.END, sender.offset()));
            }
        }
        if (state == State.DELIVERING) {
            sender.awaitDelivery();
        }
        // New rings take control messages both ways, so a stream that needs rings ends with END alone until it closes.
        boolean holdsFin = !closing && output.carriesControl() && sender.isRingsOnly();
        // A half-written record will never be completed, and a FIN inside one needs no END.
        if (state == State.FLUSHING_END && (output.isInRecord() || output.flushControl(context)) && !holdsFin) {
            sendFin();
        }
    }

    private void sendFin() throws IOException {
        try {
            output.finish();
        } catch (IOException e) {
            // An END that was just written draws a reset from a peer that has closed. A bare FIN would not have.
            if (!ErrnoException.is(e, ErrnoException.ENOTCONN) || !output.carriesControl() || output.isInRecord()) {
                throw e;
            }
        }
    }
}
