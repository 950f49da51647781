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
}
