package io.nettysmc.engine.simulation;

import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.rendezvous.Rendezvous;
import io.nettysmc.engine.status.Refusal;
import java.io.IOException;

/** One end's part in a rendezvous. A step of the world brings the ends together while both are looking. */
class SimulatedRendezvous<P> implements Rendezvous {
    /** Null until the end has first tried for a fabric. */
    Listener<P> listener;

    boolean attached;
    boolean looking;

    Rendezvous create(Listener<P> newListener) {
        listener = newListener;
        return this;
    }

    @Override
    public void moveTo(Loop loop) {
        attached = loop != null;
    }

    @Override
    public void start(boolean required) throws IOException {
        looking = true;
    }

    @Override
    public void probe() {}

    @Override
    public void cancel() {
        looking = false;
    }

    @Override
    public Refusal whyNotMet() {
        return null;
    }
}
