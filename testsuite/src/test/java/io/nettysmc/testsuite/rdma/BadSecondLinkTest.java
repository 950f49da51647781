package io.nettysmc.testsuite.rdma;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.util.NetUtil;
import io.nettysmc.channel.FallbackReason;
import io.nettysmc.channel.SmcException;
import io.nettysmc.engine.wire.Cdc;
import io.nettysmc.engine.wire.LinkEnd;
import io.nettysmc.engine.wire.Llc;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.OnSoftwareDevices;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A mock server breaks the rules of adding a link, and of failing over to it. */
@Tag("rdma")
@OnSoftwareDevices
class BadSecondLinkTest {
    private static final int SECOND = 2;

    private final Node node = Node.smc(Fabric.rdma(), TwoLoops.anyPort()).eager();
    private MockLink first;
    private MockLink second;
    private MockEnd mock;

    @BeforeEach
    void upgrade() throws Exception {
        first = new MockLink(node.fabric().address());
        second = new MockLink(NetUtil.createInetAddressFromIpAddressString("10.99.1.1"));
        mock = new MockEnd(node, first, false).exchangeTokens().upgrade(true);
        mock.assertUsesRings();
    }

    @AfterEach
    void stop() throws IOException {
        mock.close();
        node.close();
        first.close();
        second.close();
    }

    private Llc.AddLink offer(LinkEnd end, int number) throws IOException {
        first.send(Llc.AddLink.request(end, number));
        return first.await(Llc.AddLink.class, reply -> reply.linkNumber() == number);
    }

    private void addSecond(int confirmedNumber) throws IOException {
        second.connect(offer(second.end(), SECOND).link());
        second.send(Llc.ConfirmLink.request(second.end(), confirmedNumber));
    }

    private void deleteFirst(long received) throws IOException {
        addSecond(SECOND);
        second.await(Llc.ConfirmLink.class, Llc::isReply);
        second.grant(16);
        second.send(Llc.DeleteLink.one(1, false, Llc.DeleteLink.PATH_LOST).counting(received));
    }

    private void assertReset(String because) {
        mock.real.awaitEvent(End.Event.INACTIVE);
        assertThat(mock.real.exceptions()).singleElement().isInstanceOfSatisfying(SmcException.class, e -> {
            assertThat(e.reason()).isEqualTo(FallbackReason.PROTOCOL_ERROR);
            assertThat(e).hasMessageContaining(because);
        });
    }

    @Test
    void badOffersAndUnknownLinksAreRefusedWithoutHarm() throws IOException {
        LinkEnd good = second.end();
        assertThat(List.of(
                        offer(good, 0),
                        offer(good, 1),
                        offer(new LinkEnd(good.gid(), good.mac(), good.qpNumber(), good.psn(), 0), 3),
                        offer(first.end(), 4)))
                .as("two bad numbers, a reserved MTU, and an address that no other port reaches")
                .allMatch(Llc.AddLink::isRejected);
        first.send(Llc.DeleteLink.one(9, false, Llc.DeleteLink.PATH_LOST));
        first.await(Llc.DeleteLink.class, reply -> reply.reason() == Llc.DeleteLink.NO_SUCH_LINK);

        assertThat(offer(good, SECOND).isRejected()).isFalse();
        assertThat(offer(good, 5).isRejected()).as("a third link").isTrue();
        mock.assertUsesRings();
    }

    @Test
    void aConfirmLinkOfAnotherNumber() throws IOException {
        addSecond(SECOND + 1);
        assertReset("CONFIRM LINK");
    }

    @Test
    void aCountOfMessagesThatWereNeverSent() throws IOException {
        deleteFirst(1000);
        assertReset("DELETE LINK");
    }

    @Test
    void aFailoverCheckOfACdcThatNeverArrived() throws IOException {
        deleteFirst(0);
        byte[] check = new byte[Cdc.LENGTH];
        new Cdc()
                .wrap(ByteBuffer.wrap(check), 0)
                .start(mock.peerRing().token(), 1000, 0)
                .flags(Cdc.FAILOVER_CHECK);
        second.send(check);
        assertReset("failover check");
    }
}
