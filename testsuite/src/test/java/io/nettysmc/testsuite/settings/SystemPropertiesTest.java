package io.nettysmc.testsuite.settings;

import static io.nettysmc.testsuite.support.Scale.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.netty.channel.ChannelOption;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.FallbackReason;
import io.nettysmc.channel.SmcChannelOption;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.channel.SmcServerSocketChannel;
import io.nettysmc.channel.SmcSocketChannel;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Footprint;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Pair;
import io.nettysmc.testsuite.support.Peer;
import java.util.Properties;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What an operator can set without a rebuild. The properties are set in a process that nothing else uses. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SystemPropertiesTest {
    private static final String UPGRADE = "io.nettysmc.upgrade";
    private static final String THRESHOLD = "io.nettysmc.upgradeThreshold";
    private static final String FABRICS = "io.nettysmc.fabrics";

    @AutoClose
    private final Peer peer = Peer.start();

    @Test
    void offOnTheCommandLineKeepsAServerOnTcp() {
        try (Peer server = Peer.start("-D" + UPGRADE + "=off");
                Node client = Node.smc()) {
            End end = client.connect(server.get(there -> there.answering().listen()));

            end.send(MIB);
            end.awaitReceived(MIB);

            end.awaitFallback(FallbackReason.NO_ANSWER);
            server.run(there -> assertThat(there.accept().fallbackReason()).isEqualTo(FallbackReason.DISABLED));
        }
    }

    @ParameterizedTest
    @CsvSource({"0,0", "' 4096 ',4096", "256k,262144", "256 KiB,262144", "1MB,1048576"})
    void theThresholdTakesAUnit(String value, int bytes) {
        with(
                THRESHOLD,
                value,
                there -> assertThat(defaultOf(SmcChannelOption.UPGRADE_THRESHOLD))
                        .isEqualTo(bytes));
    }

    @ParameterizedTest
    @CsvSource({"off,OFF", "REQUIRED,REQUIRED", "' Auto ',AUTO"})
    void theModeIsOnlyADefault(String value, UpgradeMode mode) {
        with(UPGRADE, value, there -> {
            assertThat(defaultOf(SmcChannelOption.UPGRADE)).isEqualTo(mode);
            Pair.upgraded(there.mode(UpgradeMode.AUTO), there).assertUsesFabric();
        });
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {"rdma;RDMA", "shared-memory;SHARED_MEMORY", "RDMA, shared_memory;RDMA SHARED_MEMORY"})
    void fabricsAreAList(String value, String names) {
        with(
                FABRICS,
                value,
                there -> assertThat(defaultOf(SmcChannelOption.FABRICS))
                        .map(DataPath::name)
                        .containsExactlyInAnyOrder(names.split(" ")));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                UPGRADE + ";false;[AUTO, REQUIRED, OFF]",
                UPGRADE + ";'';[AUTO, REQUIRED, OFF]",
                THRESHOLD + ";-1;256k",
                THRESHOLD + ";2048m;below 2 GiB",
                FABRICS + ";tcp;[SHARED_MEMORY, RDMA]",
                FABRICS + ";rdma,;[SHARED_MEMORY, RDMA]"
            })
    void aBadValueIsRefusedWithTheGoodOnes(String name, String value, String allowed) {
        with(name, value, there -> {
            Footprint before = Footprint.now();
            assertThatIllegalArgumentException()
                    .isThrownBy(SmcSocketChannel::new)
                    .withMessageContainingAll(name, allowed);
            assertThatIllegalArgumentException()
                    .isThrownBy(SmcServerSocketChannel::new)
                    .withMessageContainingAll(name, allowed);
            before.awaitRestored();
        });
    }

    @Test
    void aNameInAnotherSpellingIsFoundWhenAGroupIsConfigured() {
        with("IO.NETTYSMC.upgrade-threshold", "7k", there -> {
            new SmcIoHandlerConfig();
            assertThat(defaultOf(SmcChannelOption.UPGRADE_THRESHOLD)).isEqualTo(7 * 1024);
        });
    }

    @Test
    void theDefaultsOfThePropertiesCountToo() {
        peer.run(there -> {
            Properties before = System.getProperties();
            Properties defaults = new Properties();
            defaults.putAll(before);
            defaults.setProperty(UPGRADE, "off");
            defaults.setProperty("io.nettysmc.maxLinks", "many");
            System.setProperties(new Properties(defaults));
            try {
                assertThat(defaultOf(SmcChannelOption.UPGRADE)).isEqualTo(UpgradeMode.OFF);
                assertThatIllegalArgumentException()
                        .isThrownBy(SmcIoHandlerConfig::new)
                        .withMessageContaining("maxLinks");
            } finally {
                System.setProperties(before);
            }
        });
    }

    private void with(String name, String value, Peer.Action action) {
        peer.run(there -> {
            System.setProperty(name, value);
            try {
                action.accept(there);
            } finally {
                System.clearProperty(name);
                there.closeChannels();
            }
        });
    }

    private static <T> T defaultOf(ChannelOption<T> option) {
        SmcSocketChannel channel = new SmcSocketChannel();
        try {
            return channel.config().getOption(option);
        } finally {
            channel.unsafe().closeForcibly();
        }
    }
}
