package io.nettysmc.engine.monitor;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that the status command and the MXBean tell. The components' names are those of the JSON and of JMX.
 *
 * @param program the main class or jar
 * @param switchedOff whether the kill switch is thrown
 * @param totals the counters of every loop that the process has had, and how often each reason has occurred
 */
public record StatusReport(
        long pid,
        String program,
        boolean switchedOff,
        List<Connection> connections,
        List<Peer> peers,
        List<Group> groups,
        Map<String, Long> totals) {

    /**
     * One connection.
     *
     * @param reason why it is on TCP, or null
     * @param message the cause and the cure, or null
     * @param required whether either end requires a fabric
     */
    public record Connection(
            String localAddress,
            String remoteAddress,
            String path,
            @Nullable String reason,
            @Nullable String message,
            boolean required,
            long tcpBytesRead,
            long tcpBytesWritten,
            long fabricBytesRead,
            long fabricBytesWritten,
            long receiveRingUsed,
            long receiveRingSize,
            long sendRingUsed,
            long sendRingSize) {

        long bytes() {
            return tcpBytesRead + tcpBytesWritten + fabricBytesRead + fabricBytesWritten;
        }
    }

    /** The links to one local user, container or remote host, and the memory of its rings. */
    public record Peer(String name, long links, long ringMemory) {}

    /**
     * The loops that share their settings and limits.
     *
     * @param ringMemory what these loops use
     * @param budgetUsed the same, with that of all other groups that share the budget
     * @param budgetShared whether the budget is the process's, and not the group's own
     * @param settings those that were given
     */
    public record Group(
            int loops,
            long ringMemory,
            long budgetUsed,
            long memoryBudget,
            boolean budgetShared,
            long links,
            long maxLinks,
            long pendingUpgrades,
            Map<String, String> settings) {}
}
