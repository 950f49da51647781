package io.nettysmc.engine.monitor;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that the status command and the MXBean tell. The components' names are those of the JSON and of JMX.
 *
 * @param program the main class or jar
 * @param version the transport's, with its commit
 * @param switchedOff whether the kill switch is thrown
 * @param whyOff why no connection may move, or null
 * @param settingsFile null if none is named
 * @param agent null for the channel
 * @param totals the counters of every loop that the process has had, and how often each reason has occurred
 */
public record StatusReport(
        long pid,
        String program,
        String version,
        boolean switchedOff,
        @Nullable String whyOff,
        @Nullable SettingsFile settingsFile,
        @Nullable Agent agent,
        List<Connection> connections,
        List<Peer> peers,
        List<Group> groups,
        Map<String, Long> totals) {

    /**
     * The watched file.
     *
     * @param problem why it is not in force as it stands, or null
     * @param awaitingRestart the settings that it has changed, and that are read only at a start
     */
    public record SettingsFile(String path, @Nullable String problem, List<String> awaitingRestart) {}

    /** The process's sockets that are no connections, and so stay the kernel's. */
    public record Agent(long listeners, long datagramSockets) {}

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

        /** One that is not the engine's, with its local and its remote address. */
        static Connection onTcp(List<String> addresses, AgentState.PlainSocket socket) {
            return new Connection(
                    addresses.get(0),
                    addresses.get(1),
                    "TCP",
                    socket.reason(),
                    socket.message(),
                    false,
                    socket.bytesRead(),
                    socket.bytesWritten(),
                    0,
                    0,
                    0,
                    0,
                    0,
                    0);
        }

        Connection because(String trueReason, String trueMessage) {
            return new Connection(
                    localAddress,
                    remoteAddress,
                    path,
                    trueReason,
                    trueMessage,
                    required,
                    tcpBytesRead,
                    tcpBytesWritten,
                    fabricBytesRead,
                    fabricBytesWritten,
                    receiveRingUsed,
                    receiveRingSize,
                    sendRingUsed,
                    sendRingSize);
        }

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
