package io.nettysmc.benchmarks.run;

import io.nettysmc.benchmarks.load.Scenario;
import io.nettysmc.benchmarks.load.Transport;
import io.nettysmc.benchmarks.worker.Protocol.Command;
import io.nettysmc.benchmarks.worker.Protocol.Ready;
import io.nettysmc.benchmarks.worker.Protocol.Setup;
import io.nettysmc.benchmarks.worker.Protocol.Step;
import io.nettysmc.benchmarks.worker.RdmaEnd;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.util.LinkedHashMap;
import java.util.Map;

/** Asks a worker on each host of a run on RDMA what it has there. Only a worker has the run's JVM flags. */
public final class RdmaEnds {
    private RdmaEnds() {}

    /** Returns the hosts by their titles, or throws if one has no RDMA. */
    public static Map<String, RdmaEnd> describe(Settings settings) throws IOException, InterruptedException {
        Map<String, RdmaEnd> ends = new LinkedHashMap<>();
        boolean remote = settings.agentPort() != 0;
        Place here = Place.anyCore(remote ? addressTowardsPeer(settings) : settings.host());
        ends.put("This host", ask(WorkerLink.local(settings, "description", "server", here, Transport.NIO), "here"));
        if (remote) {
            ends.put("The peer", ask(WorkerLink.remoteServer(settings), "at the peer"));
        }
        return ends;
    }

    /** Connecting a datagram socket sends nothing. */
    private static String addressTowardsPeer(Settings settings) throws IOException {
        try (DatagramSocket socket = new DatagramSocket()) {
            socket.connect(InetAddress.getByName(settings.host()), settings.agentPort());
            return socket.getLocalAddress().getHostAddress();
        }
    }

    private static RdmaEnd ask(WorkerLink worker, String where) throws IOException, InterruptedException {
        try (worker) {
            worker.call(new Setup(Transport.NIO, Scenario.of(Scenario.Pattern.PING_PONG, 1), null), Ready.class);
            return worker.call(Command.of(Step.DESCRIBE), RdmaEnd.class);
        } catch (IOException e) {
            throw new IOException("RDMA cannot be measured " + where + ". " + e.getMessage(), e);
        }
    }
}
