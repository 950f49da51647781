package io.nettysmc.testsuite.support;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.GsonBuilder;
import com.google.gson.Strictness;
import io.nettysmc.engine.monitor.StatusReport;
import java.util.List;

/** Asks another process as an operator does. */
public final class Statuses {
    private Statuses() {}

    /** What {@code --json} says of a process that has one copy of the engine. */
    public static StatusReport of(Tool tool, Peer peer) throws Exception {
        List<StatusReport> reports = parse(tool.run(0, List.of(), Long.toString(peer.pid()), "--json"));
        assertThat(reports).hasSize(1);
        return reports.get(0);
    }

    public static List<StatusReport> parse(String json) {
        return List.of(
                new GsonBuilder().setStrictness(Strictness.STRICT).create().fromJson(json, StatusReport[].class));
    }
}
