package io.nettysmc.testsuite.rdma;

import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.channel.FallbackReason;
import io.nettysmc.channel.SmcChannelOption;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsuite.support.Meters;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Pair;
import io.nettysmc.testsuite.support.Peer;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

/** Races that TCP wins when RDMA is much slower. Both ends run in one process, whose wire has a long delay. */
@Tag("rdma")
@EnabledIf(value = "io.nettysmc.testsuite.support.StandIn#isInUse", disabledReason = "It sets the stand-in's delay")
class SlowWireTest {
    @Test
    void anEndThatIsOffRecordsItsRefusalOfAProposalThatOvertookTheEndOfItsRings() {
        try (Peer peer = Peer.start(List.of("env", "SMC_STAND_IN_DELAY_MICROS=20000"))) {
            peer.run(there -> proposeAgainToAServerThatIsOff());
        }
    }

    private static void proposeAgainToAServerThatIsOff() {
        try (Node client = Node.smc(Fabric.rdma(), TwoLoops.config());
                Node server = Node.smc(Fabric.rdma(), TwoLoops.config())) {
            Meters meters = new Meters();
            Pair pair = Pair.upgraded(client.mode(UpgradeMode.AUTO), server.mode(UpgradeMode.AUTO))
                    .assertUsesFabric();
            pair.server()
                    .onLoop(() ->
                            pair.server().channel().config().setOption(SmcChannelOption.UPGRADE, UpgradeMode.OFF));

            await(pair.client().channel().deregister());
            await(client.group().register(pair.client().channel()));

            eventually(
                    () -> assertThat(pair.exchange(1).client().fallbackReason()).isEqualTo(FallbackReason.DISABLED));
            eventually(() -> assertThat(meters.grown("fallbacks reason=disabled"))
                    .as("one for each end")
                    .isGreaterThanOrEqualTo(2));
            assertThat(pair.server().fallbackReason()).isEqualTo(FallbackReason.DISABLED);
        }
    }
}
