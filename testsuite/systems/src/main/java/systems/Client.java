package systems;

import java.util.concurrent.Callable;

/** A stock system's client. */
interface Client {
    /** What one thread uses. */
    interface Caller {
        /** Sends the bytes to the server, and waits until they have come back. */
        byte[] echo(byte[] request) throws Exception;
    }

    /** Returns a source of callers, which share as much as the threads of an application would. */
    Callable<Caller> connect(String host, int port) throws Exception;
}
