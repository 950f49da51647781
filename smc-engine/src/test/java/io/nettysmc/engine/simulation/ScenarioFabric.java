package io.nettysmc.engine.simulation;

/** How the two connections of a {@link Scenario} come by rings, and what can happen to those. */
interface ScenarioFabric {
    /** Asks for one handshake, which begins when it can. */
    void request();

    /** Has {@code host} give up its rings, if it has any. */
    void leave(Host host);

    /** Has {@code host} try to pass its descriptor on, if real upgrades serve this fabric. */
    default void pass(Host host) {}

    /** Breaks the link beneath the rings, if this fabric has links that can break. */
    void breakLink(Host host);

    /** The process has just been killed. */
    default void onDeath(Host host) {}

    /** Whether the applications may begin. */
    default boolean isEstablished() {
        return true;
    }

    /** Whether only one end knows that the link is down, so that the other may need a timer to get on. */
    default boolean isHalfDown() {
        return false;
    }

    /** Whether any end has been told that its link failed. */
    boolean hasLinkFailed();

    /** Checks what must hold whenever no step is left. */
    default void checkAtRest() {}

    /** Frees what the dead have left, and checks that the living have left nothing. */
    void finish();
}
