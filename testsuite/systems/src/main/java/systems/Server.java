package systems;

/** A stock system's server, which returns what it is given. */
interface Server {
    /** Starts it on this address and no other, and returns its port. It runs until the process ends. */
    int start(String host) throws Exception;
}
