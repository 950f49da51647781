package io.nettysmc.channel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.InstanceOfAssertFactories.type;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.nettysmc.engine.settings.Setting;
import io.nettysmc.engine.settings.SettingValues;
import io.nettysmc.engine.settings.Settings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class SmcIoHandlerConfigTest {
    @Test
    void everySettingOfAGroupHasASetterThatGivesIt() {
        SmcIoHandlerConfig config = new SmcIoHandlerConfig()
                .setMemoryBudget(1)
                .setPeerMemoryBudget(2)
                .setRingSize(32 << 10)
                .setMaxRingSize(64 << 10)
                .setMaxLinks(3)
                .setMaxPeerLinks(4)
                .setMaxPendingUpgrades(5)
                .setSpinLimit(Duration.ofMillis(6))
                .setAlwaysPoll(true)
                .setHandshakeTimeout(Duration.ofMillis(7))
                .setLinkIdleTimeout(Duration.ofMillis(8))
                .setSharedDirectory(Path.of("/run/smc"))
                .setRdmaPort("net1")
                .setRdmaPrefixes("10.0.0.0/8")
                .setRdmaOnWellKnownPorts(true)
                .setRdmaTrafficClass(9)
                .setRdmaServiceLevel(6)
                .setRdmaAckTimeout(Duration.ofMillis(10))
                .setRdmaRelaxedOrdering(true);

        assertThat(config)
                .extracting("values", type(SettingValues.class))
                .satisfies(values -> assertThat(ofAGroup(values))
                        .containsExactlyInAnyOrder(
                                "memoryBudget=1",
                                "peerMemoryBudget=2",
                                "ringSize=32 KiB",
                                "maxRingSize=64 KiB",
                                "maxLinks=3",
                                "maxPeerLinks=4",
                                "maxPendingUpgrades=5",
                                "spinLimit=6 ms",
                                "alwaysPoll=true",
                                "handshakeTimeout=7 ms",
                                "linkIdleTimeout=8 ms",
                                "sharedDirectory=/run/smc",
                                "rdmaPort=net1",
                                "rdmaPrefixes=10.0.0.0/8",
                                "rdmaOnWellKnownPorts=true",
                                "rdmaTrafficClass=9",
                                "rdmaServiceLevel=6",
                                "rdmaAckTimeout=10 ms",
                                "rdmaRelaxedOrdering=true"));
    }

    private static Arguments setting(String message, Consumer<SmcIoHandlerConfig> action) {
        return arguments(message, action);
    }

    static Stream<Arguments> badValues() {
        String sizes = " (expected: a power of two from 16384 to 268435456)";
        return Stream.of(
                setting("memoryBudget: -1 (expected: 0 to ", config -> config.setMemoryBudget(-1)),
                setting("peerMemoryBudget: -1 (expected: 0 to ", config -> config.setPeerMemoryBudget(-1)),
                setting("ringSize: 100000" + sizes, config -> config.setRingSize(100_000)),
                setting("ringSize: 8192" + sizes, config -> config.setRingSize(8192)),
                setting("maxRingSize: 536870912" + sizes, config -> config.setMaxRingSize(512 << 20)),
                setting("maxLinks: -1 (expected: 0 to ", config -> config.setMaxLinks(-1)),
                setting("maxPeerLinks: -1 (expected: 0 to ", config -> config.setMaxPeerLinks(-1)),
                setting("maxPendingUpgrades: 0 (expected: 1 to ", config -> config.setMaxPendingUpgrades(0)),
                setting("spinLimit: PT1S (expected: PT0S to ", config -> config.setSpinLimit(Duration.ofSeconds(1))),
                setting("handshakeTimeout: PT0S (expected: ", config -> config.setHandshakeTimeout(Duration.ZERO)),
                setting("linkIdleTimeout: PT0S (expected: ", config -> config.setLinkIdleTimeout(Duration.ZERO)),
                setting(
                        "ringSize: 1048576 (expected: 16384 to 65536)",
                        config -> SmcIoHandler.newFactory(
                                config.setRingSize(1 << 20).setMaxRingSize(64 << 10))));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("badValues")
    void aBadValueIsRefusedWithItsNameAndWhatIsAllowed(String message, Consumer<SmcIoHandlerConfig> action) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> action.accept(new SmcIoHandlerConfig()))
                .withMessageStartingWith(message);
    }

    private static List<String> ofAGroup(SettingValues values) {
        return Settings.ALL.stream()
                .filter(setting -> setting.scope == Setting.Scope.GROUP)
                .map(setting -> setting + "=" + values.show(setting))
                .toList();
    }
}
