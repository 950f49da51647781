package io.nettysmc.engine.monitor;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.nettysmc.engine.monitor.AgentState.PlainSocket;
import io.nettysmc.engine.monitor.StatusReport.Connection;
import io.nettysmc.engine.rendezvous.Endpoints;
import io.nettysmc.engine.status.Reason;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Completes a report from the kernel's lists: with the sockets that are not the engine's, and with who is at the other
 * end of those that have not moved. It runs only for a request, so that connections pay nothing for it.
 */
final class Census {
    private static final String PLAIN_PEER = "PLAIN_PEER";
    private static final String NOT_TAKEN = "NOT_TAKEN";

    private final Map<Long, Integer> own = Processes.socketsOf(Processes.SELF);
    private final List<SocketTable.Row> tcp = SocketTable.read("tcp");

    /** The inodes of this network namespace's status sockets. */
    private final Set<Long> servers =
            StatusName.listedFor(Processes.SELF).stream().map(StatusName::inode).collect(toSet());

    long countListeners() {
        return tcp.stream()
                .filter(row -> row.listening() && own.containsKey(row.inode()))
                .count();
    }

    long countDatagramSockets() {
        return SocketTable.read("udp").stream()
                .filter(row -> own.containsKey(row.inode()))
                .count();
    }

    /** The engine's connections, and then all the process's others, which {@code whyOff} explains unless it is null. */
    List<Connection> withOthers(List<Connection> engines, AgentState agent, @Nullable String whyOff) {
        Set<List<String>> known = engines.stream()
                .map(each -> List.of(each.localAddress(), each.remoteAddress()))
                .collect(toSet());
        PlainSocket unseen = new PlainSocket(NOT_TAKEN, whyUnseen(agent), 0, 0);
        List<Connection> all = new ArrayList<>(engines);
        for (SocketTable.Row row : tcp) {
            Integer fd = own.get(row.inode());
            if (fd != null && !row.listening() && known.add(addressesOf(row))) {
                PlainSocket plain = requireNonNullElse(agent.describe(fd), unseen);
                Connection connection = Connection.onTcp(addressesOf(row), plain);
                // If the socket has closed since it was listed, the agent spoke of no socket or of another.
                if (Processes.isOwnSocket(fd, row.inode())) {
                    all.add(whyOff == null ? connection : connection.because(Reason.DISABLED.name(), whyOff));
                }
            }
        }
        return all;
    }

    /** The hooks know nothing of such a socket, so this names those of the possible drivers that the process has. */
    private String whyUnseen(AgentState agent) {
        String obstacle = agent.whyJdkIsNotHooked();
        if (obstacle != null) {
            return "The agent takes only the sockets of Netty's epoll: " + obstacle + '.';
        }
        List<String> drivers = new ArrayList<>();
        if (agent.hasAsynchronousChannels()) {
            drivers.add("an AsynchronousSocketChannel");
        }
        if (Processes.hasIoUring()) {
            drivers.add("io_uring");
        }
        if (servers.stream().filter(own::containsKey).count() > 1) {
            drivers.add("the SMC channel");
        }
        return drivers.isEmpty()
                ? "The agent did not see the socket connect, as with native code's or an inherited one."
                : "The socket is driven by " + String.join(" or ", drivers) + ", which the agent leaves alone.";
    }

    private static List<String> addressesOf(SocketTable.Row row) {
        return List.of(Endpoints.describe(row.local()), Endpoints.describe(row.remote()));
    }

    /** A peer without the transport never answers, so the engine cannot tell it from one that is off or slow. */
    List<Connection> withPeersNamed(List<Connection> connections) {
        Map<List<String>, Long> inodes = new HashMap<>();
        tcp.stream().filter(row -> row.inode() != 0).forEach(row -> inodes.put(addressesOf(row), row.inode()));
        Map<Connection, Long> otherEnds = new HashMap<>();
        for (Connection each : connections) {
            Long inode = inodes.get(List.of(each.remoteAddress(), each.localAddress()));
            if (inode != null && (is(each, Reason.NOT_YET) || is(each, Reason.NO_ANSWER))) {
                otherEnds.put(each, inode);
            }
        }
        if (otherEnds.isEmpty()) {
            return connections;
        }
        Set<Long> wanted = new HashSet<>(servers);
        wanted.addAll(otherEnds.values());
        Map<Long, String> holders = Processes.holdersOf(wanted, Processes.networkOf(Processes.SELF));
        Set<String> withTransport =
                servers.stream().map(server -> holders.getOrDefault(server, "")).collect(toSet());
        boolean alone = own.keySet().containsAll(servers);
        return connections.stream()
                .map(each -> otherEnds.containsKey(each)
                        ? naming(each, holders.get(otherEnds.get(each)), withTransport, alone)
                        : each)
                .toList();
    }

    private static boolean is(Connection connection, Reason reason) {
        return reason.name().equals(connection.reason());
    }

    /** If the holder of the other end is hidden, it lacks the transport only if this process is {@code alone} in it. */
    private static Connection naming(
            Connection connection, @Nullable String holder, Set<String> withTransport, boolean alone) {
        if (holder == null) {
            return alone
                    ? connection.because(PLAIN_PEER, "The process at the other end does not run this transport.")
                    : connection;
        }
        String process = "The other end is process " + holder + " ("
                + Processes.read(holder, "comm").strip() + "), ";
        if (!withTransport.contains(holder)) {
            return connection.because(PLAIN_PEER, process + "which does not run this transport.");
        }
        return is(connection, Reason.NO_ANSWER)
                ? connection.because(Reason.NO_ANSWER.name(), process + "whose own status says why it did not come.")
                : connection;
    }
}
