package io.nettysmc.testsuite.metrics;

import static io.nettysmc.testsuite.support.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.netty.util.NetUtil;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Pair;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FlightRecorderTest {
    @Test
    void changesOfPathAreRecorded(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("paths.jfr");
        String local;
        String remote;
        try (Recording recording = new Recording();
                Node client = Node.smc();
                Node server = Node.smc()) {
            recording.start();
            End end = Pair.upgraded(client, server).client();
            local = NetUtil.toSocketAddressString(end.channel().localAddress());
            remote = NetUtil.toSocketAddressString(end.channel().remoteAddress());
            await(end.channel().deregister());
            await(client.group().register(end.channel()));
            recording.dump(file);
        }
        List<RecordedEvent> events = RecordingFile.readAllEvents(file).stream()
                .filter(event -> event.getEventType().getName().equals("io.nettysmc.DataPath"))
                .filter(event -> local.equals(event.getString("localAddress")))
                .toList();
        assertThat(events)
                .extracting(
                        event -> event.getString("previousPath"),
                        event -> event.getString("path"),
                        event -> event.getString("reason"),
                        event -> event.getString("remoteAddress"))
                .contains(
                        tuple("TCP", "SHARED_MEMORY", null, remote),
                        tuple("SHARED_MEMORY", "TCP", "RINGS_RELEASED", remote));
    }
}
