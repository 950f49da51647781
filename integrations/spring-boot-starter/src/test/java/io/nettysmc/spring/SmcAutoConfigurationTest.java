package io.nettysmc.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.channel.Channel;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.SocketChannel;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.SmcChannelOption;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.reactor.SmcLoopResources;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.http.client.ReactorResourceFactory;
import reactor.netty.resources.LoopResources;

/** The properties and the choice of loops. Whole applications run in the module compatibility. */
class SmcAutoConfigurationTest {
    private final ReactorResourceFactory factory = new ReactorResourceFactory();

    @AutoClose
    private final AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();

    private LoopResources start(Map<String, Object> properties) {
        context.getEnvironment().getPropertySources().addLast(new MapPropertySource("file", properties));
        context.register(SmcAutoConfiguration.class);
        context.registerBean(ReactorResourceFactory.class, () -> factory);
        context.refresh();
        return factory.getLoopResources();
    }

    @Test
    void propertiesAsYamlGivesThemReachBothKindsOfChannel() {
        context.getEnvironment()
                .getPropertySources()
                .addFirst(new MapPropertySource("arguments", Map.of("io.nettysmc.upgradeThreshold", "8 KiB")));
        LoopResources loops = start(Map.of(
                "io.nettysmc.upgrade", false, "io.nettysmc.fabrics[0]", "rdma", "io.nettysmc.upgrade-threshold", 1));

        for (Class<? extends Channel> type : List.of(SocketChannel.class, ServerSocketChannel.class)) {
            Channel channel = loops.onChannel(type, loops.onServer(true));
            assertThat(channel.config().getOptions())
                    .containsEntry(SmcChannelOption.UPGRADE, UpgradeMode.OFF)
                    .containsEntry(SmcChannelOption.FABRICS, Set.of(DataPath.RDMA))
                    .containsEntry(SmcChannelOption.UPGRADE_THRESHOLD, 8192);
            channel.unsafe().closeForcibly();
        }
    }

    @Test
    void aMisspeltNameStopsTheStartWithTheValidOnes() {
        assertThatThrownBy(() -> start(Map.of("io.nettysmc.spin-limt", "0")))
                .rootCause()
                .hasMessageContainingAll("spin-limt", "spinLimit");
    }

    @Test
    void aBadValueStopsTheStartWithTheValidOnes() {
        assertThatThrownBy(() -> start(Map.of("io.nettysmc.spin-limit", "1s")))
                .rootCause()
                .hasMessageContainingAll("spinLimit: 1s", "from 0 to 100 ms");
    }

    @Test
    void loopsThatTheApplicationChoseAreKept() {
        factory.setUseGlobalResources(false);

        assertThat(start(Map.of())).isNotInstanceOf(SmcLoopResources.class);
    }
}
