package io.nettysmc.testsuite.rdma;

import static io.nettysmc.testsuite.support.Scale.KIB;

import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.engine.ProcessState;
import io.nettysmc.engine.status.Counter;
import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Pair;
import io.nettysmc.testsuite.support.Peer;
import io.nettysmc.testsuite.support.Waiting;
import io.nettysmc.testsupport.Launchers;
import io.nettysmc.testsupport.OpenFiles;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;

/** Two event loops of this process, joined by RDMA, and the counters' growth since a test marked them. */
@Tag("rdma")
abstract class TwoLoops {
    static final int RING = 16 * KIB;

    final Fabric fabric = Fabric.rdma();
    Node client = node(config());
    Node server = node(config());

    private final Map<Counter, Long> marks = new EnumMap<>(Counter.class);

    /** Names the port, so that each group has exactly one link on any host. */
    static SmcIoHandlerConfig config() {
        return anyPort().setRdmaPort(Fabric.rdma().portName());
    }

    static SmcIoHandlerConfig anyPort() {
        return new SmcIoHandlerConfig().setRingSize(RING).setHandshakeTimeout(Waiting.DEADLINE);
    }

    Node node(SmcIoHandlerConfig config) {
        return Node.smc(fabric, config).mode(UpgradeMode.REQUIRED);
    }

    void restart(SmcIoHandlerConfig config) {
        stop();
        client = node(config);
        server = node(config);
    }

    /** Starts a process that may lock only this many bytes. */
    static Peer startWithMemlock(int bytes) {
        List<String> launcher = new ArrayList<>(List.of("prlimit", "--memlock=" + bytes));
        if ("root".equals(System.getProperty("user.name"))) {
            launcher.addAll(Launchers.asUser(65534));
        }
        return Peer.start(launcher);
    }

    Pair connect() {
        return Pair.connect(client, server).awaitPath(DataPath.RDMA);
    }

    @BeforeEach
    void mark() {
        for (Counter counter : Counter.values()) {
            marks.put(counter, ProcessState.CURRENT.totals.get(counter));
        }
    }

    long grown(Counter counter) {
        return ProcessState.CURRENT.totals.get(counter) - marks.get(counter);
    }

    static long openDevices() {
        return OpenFiles.count("/dev/infiniband");
    }

    @AfterEach
    void stop() {
        client.close();
        server.close();
    }
}
