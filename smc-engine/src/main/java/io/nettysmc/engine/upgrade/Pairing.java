package io.nettysmc.engine.upgrade;

import io.nettysmc.engine.rendezvous.Rendezvous;

/**
 * A fabric, and a rendezvous that yields the kind of peer that it needs.
 *
 * @param <P> that kind
 */
public record Pairing<P>(Rendezvous.Factory<P> rendezvous, Fabric<P> fabric) {}
