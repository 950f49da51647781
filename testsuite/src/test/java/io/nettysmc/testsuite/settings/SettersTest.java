package io.nettysmc.testsuite.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.type;

import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.engine.settings.Setting;
import io.nettysmc.engine.settings.SettingValues;
import io.nettysmc.engine.settings.Settings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class SettersTest {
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
                .setHandshakeTimeout(Duration.ofMillis(7))
                .setLinkIdleTimeout(Duration.ofMillis(8))
                .setSharedDirectory(Path.of("/run/smc"))
                .setRdmaPort("net1")
                .setRdmaPrefixes("10.0.0.0/8")
                .setRdmaOnWellKnownPorts(true)
                .setRdmaTrafficClass(9)
                .setRdmaServiceLevel(6)
                .setRdmaAckTimeout(Duration.ofMillis(10));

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
                                "handshakeTimeout=7 ms",
                                "linkIdleTimeout=8 ms",
                                "sharedDirectory=/run/smc",
                                "rdmaPort=net1",
                                "rdmaPrefixes=10.0.0.0/8",
                                "rdmaOnWellKnownPorts=true",
                                "rdmaTrafficClass=9",
                                "rdmaServiceLevel=6",
                                "rdmaAckTimeout=10 ms"));
    }

    private static List<String> ofAGroup(SettingValues values) {
        return Settings.ALL.stream()
                .filter(setting -> setting.scope == Setting.Scope.GROUP)
                .map(setting -> setting + "=" + values.show(setting))
                .toList();
    }
}
