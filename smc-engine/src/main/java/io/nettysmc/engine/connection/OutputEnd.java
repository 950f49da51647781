package io.nettysmc.engine.connection;

import java.io.IOException;
import java.nio.channels.NotYetConnectedException;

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

    OutputEnd(Sender sender, TcpOutput output) {
        this.sender = sender;
        this.output = output;
    }

    boolean hasBegun() {
        return state != State.NOT_ASKED;
    }

    void begin() {
        sender.hurry();
        if (state == State.NOT_ASKED) {
            state = State.DELIVERING;
        }
    }

    /** Goes as far as it can. The output must not be finished. */
    void step(Workspace workspace, boolean closing) throws IOException {
        if (state == State.DELIVERING && sender.isDelivered()) {
            state = State.FLUSHING_END;
            if (output.isTokenSent()) {
                output.sendControl(Records.END, sender.offset());
            }
        }
        // New rings on RDMA take CLC both ways, so a stream that needs rings ends with END alone until it is closed.
        boolean holdsFin = !closing && output.isTokenSent() && sender.isRingsOnly();
        // A half-written record will never be completed, and a FIN inside one needs no END.
        if (state == State.FLUSHING_END && (output.isInRecord() || output.flushControl(workspace)) && !holdsFin) {
            sendFin();
        }
    }

    private void sendFin() throws IOException {
        try {
            output.finish();
        } catch (NotYetConnectedException e) {
            // An END that was just written draws a reset from a peer that has closed. A bare FIN would not have.
            if (!output.isTokenSent() || output.isInRecord()) {
                throw e;
            }
        }
    }
}
