/** Programs that use the JDK's own sockets, and know nothing of SMC but the agent's counters. */
package app.sockets;
