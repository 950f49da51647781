/**
 * Runs two real connections against each other on one thread, over a simulated TCP. Their rings are tiny stand-ins, or
 * come from the real upgrades and fabrics, with RDMA on simulated adapters. One seed decides the buffer sizes, what
 * both applications do, and the order of every step, so a failure can be replayed.
 */
package io.nettysmc.engine.simulation;
