package io.nettysmc.testsuite.status;

import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelOption;
import io.netty.channel.epoll.EpollChannelOption;
import io.netty.util.NetUtil;
import io.nettysmc.channel.DataPath;
import io.nettysmc.engine.monitor.StatusCommand;
import io.nettysmc.testsuite.support.Agent;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Pair;
import io.nettysmc.testsuite.support.Peer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an operator reads in a service's log. */
class LogLinesTest {
    @TempDir
    private Path folder;

    @ParameterizedTest(name = "under the agent: {0}")
    @ValueSource(booleans = {false, true})
    void eachChangeOfPathIsOneLineAtDebug(boolean agent) throws IOException {
        Path log = folder.resolve("log");
        Path levels = Files.writeString(folder.resolve("logging.properties"), """
                handlers=java.util.logging.ConsoleHandler
                java.util.logging.ConsoleHandler.level=ALL
                io.nettysmc.level=FINE
                """);
        try (Peer service = agent
                        ? Agent.start(Peer.loggingTo(log), "-Dio.nettysmc.debug=true")
                        : Peer.start(Peer.loggingTo(log), "-Djava.util.logging.config.file=" + levels)
                                .use(() -> Node.smc().eager());
                Node client = Node.smc().eager()) {
            End end = client.connect(service.get(there -> there.answering().listen()));
            end.awaitPath(DataPath.SHARED_MEMORY);
            end.send(1);
            end.awaitReceived(1);
            assertThat(StatusCommand.run(new String[] {Long.toString(service.pid()), "--off"}))
                    .isZero();

            String ends = " to " + NetUtil.toSocketAddressString(end.channel().localAddress());
            // The agent writes its lines on a thread of its own, so they may follow the command's answer.
            eventually(() -> assertThat(Files.readString(log))
                    .containsOnlyOnce(ends + " moved from TCP to SHARED_MEMORY\n")
                    .containsOnlyOnce(ends + " moved from SHARED_MEMORY to TCP (DISABLED): The kill switch"));
        }
    }

    @Test
    void anOptionOfEpollsThatIsNotSupportedIsRefusedWithTheCure() throws IOException {
        Path log = folder.resolve("log");
        try (Peer service = Peer.start(Peer.loggingTo(log))) {
            service.run(there -> {
                for (int i = 0; i < 2; i++) {
                    ChannelConfig config =
                            Pair.connect(there, there).client().channel().config();
                    assertThat(config.setOption(ChannelOption.TCP_FASTOPEN_CONNECT, true))
                            .isFalse();
                    assertThat(config.setOption(EpollChannelOption.TCP_MD5SIG, Map.of()))
                            .isFalse();
                }
            });
        }
        assertThat(Files.readString(log))
                .containsOnlyOnce("TCP_FASTOPEN_CONNECT is not supported")
                .containsOnlyOnce("TCP_MD5SIG is not supported");
    }
}
