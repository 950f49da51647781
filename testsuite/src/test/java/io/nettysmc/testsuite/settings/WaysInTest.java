package io.nettysmc.testsuite.settings;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.netty.channel.ChannelOption;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.SmcChannelOption;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.channel.SmcSettings;
import io.nettysmc.channel.SmcSocketChannel;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.engine.monitor.StatusReport;
import io.nettysmc.engine.settings.Setting;
import io.nettysmc.engine.settings.Settings;
import io.nettysmc.testsuite.support.Agent;
import io.nettysmc.testsuite.support.Footprint;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Pair;
import io.nettysmc.testsuite.support.Peer;
import io.nettysmc.testsuite.support.Statuses;
import io.nettysmc.testsuite.support.Tool;
import io.nettysmc.testsupport.Checkout;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.platform.commons.support.ReflectionSupport;

/**
 * Each setting reaches the engine by each way in, as the status command shows. That the engine heeds each is the matter
 * of its own SettingsTest.
 */
class WaysInTest {
    /** A value that is not the default: as somebody might type it, as the engine shows it, and as code gives it. */
    private record Sample(String typed, String shown, Object inCode) {}

    private static final Map<String, Sample> SAMPLES = Map.ofEntries(
            sample("upgrade", " Required ", "REQUIRED", UpgradeMode.REQUIRED),
            sample("fabrics", "Shared Memory", "SHARED_MEMORY", Set.of(DataPath.SHARED_MEMORY)),
            sample("upgradeThreshold", "256 KiB", "256 KiB", 256 * KIB),
            sample("meetingTimeoutMillis", "30s", "30000", 30_000),
            sample("autocorkSize", "8kb", "8 KiB", 8 * KIB),
            sample("memoryBudget", "1.5G", "1536 MiB", 1536L * MIB),
            sample("peerMemoryBudget", "100m", "100 MiB", 100L * MIB),
            sample("ringSize", "64k", "64 KiB", 64 * KIB),
            sample("maxRingSize", "1048576", "1 MiB", MIB),
            sample("maxLinks", "70", "70", 70),
            sample("maxPeerLinks", " 7", "7", 7),
            sample("maxPendingUpgrades", "9", "9", 9),
            sample("handshakeTimeout", "1 min", "1 min", Duration.ofMinutes(1)),
            sample("linkIdleTimeout", "1500MS", "1500 ms", Duration.ofMillis(1500)),
            sample("spinLimit", "20us", "20 us", Duration.ofNanos(20_000)),
            sample("alwaysPoll", " True", "true", true),
            sample("sharedDirectory", "/nonexistent ", "/nonexistent", Path.of("/nonexistent")),
            sample("rdmaPort", "mlx5_0:1", "mlx5_0:1", "mlx5_0:1"),
            sample("rdmaPrefixes", "10.1.0.0/16, 10.2.0.0/16", "10.1.0.0/16,10.2.0.0/16", new String[] {
                "10.1.0.0/16", "10.2.0.0/16"
            }),
            sample("rdmaOnWellKnownPorts", "Yes", "true", true),
            sample("rdmaTrafficClass", "106", "106", 106),
            sample("rdmaServiceLevel", "3", "3", 3),
            sample("rdmaAckTimeout", "0.25s", "250 ms", Duration.ofMillis(250)),
            sample("rdmaRelaxedOrdering", "Yes", "true", true),
            sample("settingsFile", "/dev/null ", "/dev/null", ""),
            sample("allowPorts", "1 - 65535", "1-65535", ""),
            sample("denyPorts", "22, 25", "22,25", ""),
            sample("allowPeers", "127.0.0.0/8", "127.0.0.0/8", ""),
            sample("denyPeers", "10.0.0.1", "10.0.0.1/32", ""),
            sample("ignoreLibdisni", "TRUE", "true", true),
            sample("report", "on", "true", true),
            sample("debug", "1", "true", true));

    private enum Way {
        VARIABLE,
        PROPERTY,
        AGENT_ARGUMENT
    }

    @TempDir
    private Path folder;

    @AutoClose
    private Peer service;

    private static Map.Entry<String, Sample> sample(String name, String typed, String shown, Object inCode) {
        return Map.entry(name, new Sample(typed, shown, inCode));
    }

    private static Map<String, String> shown(Stream<Setting<?>> settings) {
        return settings.collect(Collectors.toMap(setting -> setting.name, setting -> SAMPLES.get(setting.name).shown));
    }

    private static Stream<Setting<?>> ofScope(Setting.Scope scope) {
        return Settings.ALL.stream().filter(setting -> setting.scope == scope);
    }

    private Map<String, String> settingsOfService() throws Exception {
        return Statuses.of(Tool.STATUS, service).groups().get(0).settings();
    }

    @ParameterizedTest(name = "{0}, under the agent: {1}")
    @CsvSource({"VARIABLE,false", "PROPERTY,false", "VARIABLE,true", "PROPERTY,true", "AGENT_ARGUMENT,true"})
    void fromOutside(Way way, boolean agent) throws Exception {
        List<String> launcher = new ArrayList<>(Peer.loggingTo(folder.resolve("log")));
        launcher.add("env");
        List<String> flags = new ArrayList<>();
        StringJoiner arguments = new StringJoiner(",", "=", "").setEmptyValue("");
        for (Setting<?> setting : Settings.ALL) {
            String typed = SAMPLES.get(setting.name).typed;
            switch (way) {
                case VARIABLE -> launcher.add("IO_NETTYSMC_" + setting.constantName() + '=' + typed);
                case PROPERTY -> flags.add("-Dio.nettysmc." + setting.name + '=' + typed);
                case AGENT_ARGUMENT -> arguments.add(setting.name + '=' + typed);
            }
        }
        if (agent) {
            flags.add(Checkout.AGENT_FLAG + arguments);
        }
        service = Peer.start(launcher, flags.toArray(String[]::new)).use(agent ? Node::epoll : Node::smc);

        try (Node client = Node.smc()) {
            // With no traffic, only the service's REQUIRED can bring this about.
            client.connect(service.get(Node::listen)).awaitPath(DataPath.SHARED_MEMORY);
            StatusReport report = Statuses.of(Tool.STATUS, service);

            assertThat(report.groups().get(0).settings()).isEqualTo(shown(Settings.ALL.stream()));
            assertThat(report.groups().get(0))
                    .extracting("memoryBudget", "maxLinks")
                    .containsExactly(1536L * MIB, 70L);
            assertThat(report.connections().get(0).sendRingSize()).isEqualTo(64 * KIB);
        }
        if (!agent) {
            service.run(
                    there -> assertThat(there.listener().config().getOptions()).containsAllEntriesOf(options()));
        }
    }

    private static Map<ChannelOption<?>, Object> options() {
        return ofScope(Setting.Scope.CHANNEL)
                .collect(Collectors.toMap(
                        setting -> ChannelOption.valueOf(SmcChannelOption.class, setting.constantName()),
                        setting -> SAMPLES.get(setting.name).inCode));
    }

    @Test
    void inCodeWhichWinsOverTheProcess() throws Exception {
        service = Peer.start("-Dio.nettysmc.maxLinks=1").use(() -> Node.smc(configured()));

        assertThat(settingsOfService()).isEqualTo(shown(ofScope(Setting.Scope.GROUP)));
        SmcSocketChannel channel = new SmcSocketChannel();
        assertThat(channel.config().setOptions(options())).isTrue();
        assertThat(channel.config().getOptions()).containsAllEntriesOf(options());
        channel.unsafe().closeForcibly();
    }

    private static SmcIoHandlerConfig configured() {
        SmcIoHandlerConfig config = new SmcIoHandlerConfig();
        ofScope(Setting.Scope.GROUP).forEach(setting -> {
            Method setter = Stream.of(SmcIoHandlerConfig.class.getMethods())
                    .filter(method -> method.getName().equalsIgnoreCase("set" + setting.name))
                    .findFirst()
                    .orElseThrow();
            ReflectionSupport.invokeMethod(setter, config, SAMPLES.get(setting.name).inCode);
        });
        return config;
    }

    private static SmcSettings parsed() {
        return SmcSettings.parse(
                SmcSettings.names().stream().collect(Collectors.toMap(name -> name, name -> SAMPLES.get(name).typed)));
    }

    @Test
    void fromAFrameworksConfiguration() throws Exception {
        service = Peer.start().use(() -> Node.smc(parsed().handlerConfig()));

        assertThat(settingsOfService()).containsAllEntriesOf(shown(ofScope(Setting.Scope.GROUP)));
        assertThat(parsed().channelOptions()).isEqualTo(options());
    }

    @Test
    void anArgumentWinsOverAPropertyAndThatOverAVariable() throws Exception {
        service = Peer.start(
                        List.of(
                                "env",
                                "IO_NETTYSMC_MAX_LINKS=11",
                                "IO_NETTYSMC_MAX_PEER_LINKS=11",
                                "IO_NETTYSMC_RING_SIZE=32k"),
                        "-Dio.nettysmc.maxLinks=22",
                        "-Dio.nettysmc.max-peer-links=22",
                        Checkout.AGENT_FLAG + "=MaxLinks=33")
                .use(Node::epoll);
        service.get(Node::listen);

        // The agent has no loop until it adopts a socket, and must show its settings all the same.
        assertThat(Statuses.of(Tool.STATUS, service).groups())
                .extracting(StatusReport.Group::loops, StatusReport.Group::settings)
                .containsExactly(tuple(0, Map.of("maxLinks", "33", "maxPeerLinks", "22", "ringSize", "32 KiB")));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "spinLimt=0;There is no setting spinLimt. The settings are [upgrade,",
                "ringSize=100k;a power of two"
            })
    void aMistakeLeavesTheAgentsProgramOnTcp(String arguments, String words) {
        Path log = folder.resolve("log");
        service = Peer.start(Peer.loggingTo(log), Checkout.AGENT_FLAG + "=upgradeThreshold=0," + arguments)
                .use(Node::epoll);

        service.run(there -> {
            Pair.connect(there, there).exchange(MIB);
            assertThat(Footprint.mappedBytes()).isZero();
            assertThat(Agent.counters()).isEmpty();
        });
        eventually(() -> assertThat(log).content().contains("everything stays on TCP", words));
    }

    @Test
    void aMisspeltNameIsLoggedOnceAndStopsNoChannel() throws IOException {
        Path log = folder.resolve("log");
        service = Peer.start(Peer.loggingTo(log), "-Dio.nettysmc.upgrde=off")
                .use(Node::smc)
                .use(Node::smc);

        service.run(there -> Pair.upgraded(there, there).assertUsesFabric());
        assertThat(Files.readString(log)).containsOnlyOnce("There is no setting io.nettysmc.upgrde. The settings are");
    }
}
