package io.nettysmc.engine.upgrade;

import io.nettysmc.engine.rendezvous.Endpoints;
import io.nettysmc.engine.status.RingUse;
import io.nettysmc.engine.status.Status;
import io.nettysmc.engine.status.Traffic;

/**
 * One connection, as another thread sees it. The counts are read with no lock, and may lag or disagree a little.
 *
 * @param required whether either end requires a fabric
 */
public record ConnectionView(Endpoints endpoints, Status status, boolean required, Traffic traffic, RingUse rings) {}
