package io.nettysmc.engine.monitor;

import java.util.List;
import java.util.Map;

/** The parts of a {@link StatusReport}. It has no kill switch, since JMX does not know who calls. */
public interface StatusMXBean {
    boolean isSwitchedOff();

    List<StatusReport.Connection> getConnections();

    List<StatusReport.Peer> getPeers();

    List<StatusReport.Group> getGroups();

    Map<String, Long> getTotals();

    /** The meters that only rise. A key is a name, and then any tag and its value, with dots between. */
    Map<String, Double> getCounters();

    /** As {@link #getCounters}, for those that also fall. */
    Map<String, Double> getGauges();
}
