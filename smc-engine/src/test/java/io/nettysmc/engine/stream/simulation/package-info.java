/**
 * Runs two real connections against each other on one thread, over a simulated TCP and simulated conduits. One seed
 * decides the buffer sizes, what both applications do, and the order of every step, so a failure can be replayed.
 */
package io.nettysmc.engine.stream.simulation;
