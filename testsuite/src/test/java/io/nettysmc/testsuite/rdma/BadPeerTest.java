package io.nettysmc.testsuite.rdma;

import static io.nettysmc.channel.FallbackReason.LINK_FAILED;
import static io.nettysmc.channel.FallbackReason.PROTOCOL_ERROR;
import static io.nettysmc.channel.FallbackReason.RINGS_RELEASED;
import static io.nettysmc.channel.FallbackReason.VERSION_MISMATCH;
import static io.nettysmc.testsuite.rdma.MockEnd.MESSAGE;
import static io.nettysmc.testsuite.rdma.MockLink.RING;
import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.nettysmc.channel.FallbackReason;
import io.nettysmc.channel.SmcException;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.engine.ProcessState;
import io.nettysmc.engine.ring.Snapshot;
import io.nettysmc.engine.wire.Cdc;
import io.nettysmc.engine.wire.Clc;
import io.nettysmc.engine.wire.DeclineReason;
import io.nettysmc.engine.wire.Llc;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsuite.support.Footprint;
import io.nettysmc.testsuite.support.MockTokens;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Pair;
import java.io.IOException;
import java.nio.channels.DatagramChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A mock peer breaks the protocol on a live link. Before the move its connection stays on TCP, and after it the
 * connection is reset. Throughout, an honest peer's connection to the same loop stays on RDMA.
 */
@Tag("rdma")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class BadPeerTest {
    // Places in CLC messages.
    private static final int TYPE = 4;
    private static final int VERSION = 7;
    private static final int PEER_ID = 8;
    private static final int RING_INDEX = 45;
    private static final int SIZE_AND_MTU = 50;
    private static final int EXTENSIONS = 51;
    private static final int PROPOSAL_EIDS = 80;
    private static final int PROPOSAL_EXTENSIONS = 82;

    private final List<MockEnd> mocks = new ArrayList<>();
    private Footprint before;
    private Node node;
    private Node honest;
    private Pair bystander;
    private MockLink link;

    /** The message that the mock owes. */
    enum Turn {
        PROPOSAL,
        ACCEPT,
        CONFIRM
    }

    /** Something that a mock does. */
    interface Misdeed {
        void commit(MockEnd mock) throws IOException;
    }

    @BeforeAll
    void start() throws IOException {
        // With its first socket the JDK opens others that it keeps, and those must not count as leaks.
        DatagramChannel.open().close();
        before = Footprint.now();
        node = Node.smc(Fabric.rdma(), TwoLoops.config());
        honest = Node.smc(node.fabric(), TwoLoops.config());
        bystander = Pair.connect(honest, node).exchangeUntil(node.fabric().path());
        node.eager().listen();
    }

    @BeforeEach
    void openLink() throws IOException {
        link = new MockLink(node.fabric().address());
    }

    @AfterEach
    void theHonestPeerCarriesOn() throws IOException {
        try {
            for (MockEnd mock : mocks) {
                mock.close();
            }
        } finally {
            mocks.clear();
            link.close();
        }
        bystander.assertUsesFabric();
        assertThat(bystander.server().pathEvents()).hasSize(1);
    }

    @AfterAll
    void everythingComesBack() {
        node.close();
        honest.close();
        before.awaitRestored();
    }

    private MockEnd connect(boolean client) throws IOException {
        MockEnd mock = new MockEnd(node, link, client);
        mocks.add(mock);
        return mock;
    }

    /** Adds a connection to the link, and shows that it works. */
    private MockEnd upgraded(boolean client) throws Exception {
        boolean firstContact = mocks.isEmpty();
        MockEnd mock = connect(client).exchangeTokens().upgrade(firstContact);
        mock.assertUsesRings();
        return mock;
    }

    private static long cursor(int wrapCount, int offset) {
        return (long) wrapCount << 32 | Integer.toUnsignedLong(offset);
    }

    private static byte[] with(byte[] bytes, int index, int value) {
        bytes[Math.floorMod(index, bytes.length)] = (byte) value;
        return bytes;
    }

    private static void assertReset(MockEnd mock) {
        assertReset(mock, MESSAGE);
    }

    private static void assertReset(MockEnd mock, int received) {
        mock.real.awaitEvent(End.Event.INACTIVE);
        assertThat(mock.real.events()).containsExactly(End.Event.EXCEPTION, End.Event.INACTIVE);
        assertThat(mock.real.exceptions().get(0))
                .isInstanceOfSatisfying(
                        SmcException.class, e -> assertThat(e.reason()).isEqualTo(PROTOCOL_ERROR));
        assertThat(mock.real.received()).isEqualTo(received);
    }

    /** The mock acts as if the server's last message was lost, until that attempt has ended. */
    @Test
    void aServerAnswersAgainInALaterMeeting() throws IOException {
        try (Node server =
                Node.smc(node.fabric(), new SmcIoHandlerConfig().setHandshakeTimeout(Duration.ofSeconds(5)))) {
            server.eager().listen();
            try (MockEnd mock = new MockEnd(server, link, true).exchangeTokens()) {
                mock.real.awaitFallback(FallbackReason.HANDSHAKE_TIMEOUT);
                mock.side.talk(MockTokens.VERSION);
                mock.side.tokens.forgetMeeting();
                mock.side.talkUntil(() -> {
                    mock.real.send(1);
                    return mock.side.tokens.isAccepted() && mock.side.tokens.isAnswerRight();
                });
            }
        }
    }

    @Test
    void aSideChannelOfAnotherVersion() throws IOException {
        MockEnd mock = connect(true);
        eventually(() -> {
            mock.side.talk(MockTokens.VERSION + 1);
            assertThat(mock.real.fallbackReason()).isEqualTo(VERSION_MISMATCH);
        });
        mock.assertUsesTcp(false);
    }

    Stream<Arguments> aBadClcMessageIsDeclined() {
        return Stream.of(
                clc(Turn.PROPOSAL, "an unknown type", PROTOCOL_ERROR, m -> with(m.proposal(), TYPE, 9)),
                clc(Turn.PROPOSAL, "no trailer", PROTOCOL_ERROR, m -> with(m.proposal(), -1, 0)),
                clc(Turn.PROPOSAL, "too many EIDs", PROTOCOL_ERROR, m -> with(m.proposal(), PROPOSAL_EIDS, 255)),
                clc(Turn.PROPOSAL, "SMC version 1", PROTOCOL_ERROR, m -> with(m.proposal(), VERSION, 0x10)),
                clc(Turn.PROPOSAL, "no extensions", VERSION_MISMATCH, m -> with(m.proposal(), PROPOSAL_EXTENSIONS, 0)),
                clc(Turn.PROPOSAL, "an Accept", PROTOCOL_ERROR, m -> m.accept(true)),
                clc(Turn.PROPOSAL, "a Confirm", PROTOCOL_ERROR, m -> m.confirm(true)),
                clc(Turn.ACCEPT, "a Proposal", PROTOCOL_ERROR, MockEnd::proposal),
                clc(Turn.ACCEPT, "a Confirm", PROTOCOL_ERROR, m -> m.confirm(true)),
                clc(Turn.ACCEPT, "SMC version 3", PROTOCOL_ERROR, m -> with(m.accept(true), VERSION, 0x38)),
                clc(Turn.ACCEPT, "no extensions", VERSION_MISMATCH, m -> with(m.accept(true), EXTENSIONS, 0)),
                clc(Turn.ACCEPT, "a reserved MTU", PROTOCOL_ERROR, m -> with(m.accept(true), SIZE_AND_MTU, 0x0F)),
                clc(Turn.ACCEPT, "an unknown link", RINGS_RELEASED, m -> m.accept(false)),
                clc(Turn.CONFIRM, "a second Proposal", PROTOCOL_ERROR, MockEnd::proposal),
                clc(Turn.CONFIRM, "ring 0", PROTOCOL_ERROR, m -> with(m.confirm(true), RING_INDEX, 0)),
                clc(Turn.CONFIRM, "a reserved MTU", PROTOCOL_ERROR, m -> with(m.confirm(true), SIZE_AND_MTU, 0)),
                clc(Turn.CONFIRM, "another peer's", PROTOCOL_ERROR, m -> with(m.confirm(true), PEER_ID, 1)),
                clc(Turn.CONFIRM, "a later contact", PROTOCOL_ERROR, m -> m.confirm(false)));
    }

    private static Arguments clc(Turn turn, String name, FallbackReason reason, Function<MockEnd, byte[]> message) {
        return arguments(turn, named(name, message), reason);
    }

    @ParameterizedTest(name = "as the {0}: {1}")
    @MethodSource
    void aBadClcMessageIsDeclined(Turn turn, Function<MockEnd, byte[]> message, FallbackReason reason)
            throws Exception {
        MockEnd mock = connect(turn != Turn.ACCEPT).exchangeTokens();
        if (turn == Turn.CONFIRM) {
            mock.propose();
        }

        mock.sendByTcp(message.apply(mock));

        mock.receive(Clc.Decline.class);
        mock.real.awaitFallback(reason);
        mock.assertUsesTcp(true);
    }

    @Test
    void aDeclineOfNothingGetsNoAnswer() throws Exception {
        MockEnd mock = connect(true).exchangeTokens();

        mock.sendByTcp(new Clc.Decline(DeclineReason.INTERNAL_ERROR).encode());

        mock.real.awaitFallback(PROTOCOL_ERROR);
        mock.upgrade(true).assertUsesRings();
    }

    @ParameterizedTest(name = "from a client: {0}")
    @ValueSource(booleans = {true, false})
    void garbageInPlaceOfConfirmLink(boolean client) throws Exception {
        MockEnd mock = connect(client).exchangeTokens();
        mock.negotiate(true);
        if (client) {
            link.await(Llc.ConfirmLink.class, any -> true);
        }

        link.send(new byte[Llc.MIN_LENGTH]);

        mock.real.awaitFallback(client ? PROTOCOL_ERROR : LINK_FAILED);
        mock.assertUsesTcp(true);
    }

    Stream<Arguments> aBadLinkMessageResetsAllItsConnections() {
        byte[] deletion = Llc.DeleteRkey.request(1).encode();
        return Stream.of(
                misdeed(true, "an unknown type", mock -> mock.link.send(new byte[Llc.MIN_LENGTH])),
                misdeed(false, "an unknown type", mock -> mock.link.send(new byte[Llc.MIN_LENGTH])),
                misdeed(true, "one byte", mock -> mock.link.send(new byte[] {0x27})),
                misdeed(true, "a short CDC", mock -> mock.link.send(Arrays.copyOf(new byte[] {-2, Cdc.LENGTH}, 20))),
                misdeed(true, "more keys than bytes", mock -> mock.link.send(with(deletion, 4, 255))),
                misdeed(true, "excess credits", mock -> mock.link.grant(0xFFFF)),
                misdeed(
                        false,
                        "a second CONFIRM LINK",
                        mock -> mock.link.send(Llc.ConfirmLink.request(mock.link.end(), 1))));
    }

    private static Arguments misdeed(boolean client, String name, Misdeed misdeed) {
        return arguments(client, named(name, misdeed));
    }

    @ParameterizedTest(name = "from a client: {0}, {1}")
    @MethodSource
    void aBadLinkMessageResetsAllItsConnections(boolean client, Misdeed misdeed) throws Exception {
        List<MockEnd> both = List.of(upgraded(client), upgraded(client));

        misdeed.commit(both.get(0));

        both.forEach(BadPeerTest::assertReset);
    }

    Stream<Arguments> aBadMessageResetsItsConnection() {
        return Stream.of(
                cdc("a producer at the ring's end", cdc -> cdc.producer(cursor(0, RING))),
                cdc("a producer that is negative", cdc -> cdc.producer(cursor(0, -1))),
                cdc("a producer beyond the window", cdc -> cdc.producer(cursor(2, 0))),
                cdc("a consumer beyond what was sent", cdc -> cdc.consumer(MESSAGE + 1)),
                cdc("a consumer outside the ring", cdc -> cdc.consumer(cursor(-1, RING))),
                cdc("a negative base", cdc -> cdc.streamBase(-1)),
                payload("a payload with no advance", 1, 0),
                payload("a payload shorter than the advance", 10, 11),
                payload("a payload that is too long", Cdc.MAX_PAYLOAD + 1, Cdc.MAX_PAYLOAD + 1),
                misdeed(true, "a Confirm", mock -> mock.sendByTcp(mock.confirm(false))),
                misdeed(false, "an Accept", mock -> mock.sendByTcp(mock.accept(false))),
                misdeed(true, "a malformed Proposal", mock -> mock.sendByTcp(with(mock.proposal(), -1, 0))),
                misdeed(true, "an overlong Proposal", mock -> mock.sendByTcp(with(mock.proposal(), TYPE + 1, 255))));
    }

    private static Arguments payload(String name, int length, int advance) {
        return misdeed(true, name, mock -> mock.sendCdc(length, cdc -> cdc.producer(MESSAGE + advance)));
    }

    private static Arguments cdc(String name, Consumer<Cdc> change) {
        return misdeed(true, name, mock -> mock.sendCdc(change));
    }

    @ParameterizedTest(name = "from a client: {0}, {1}")
    @MethodSource
    void aBadMessageResetsItsConnection(boolean client, Misdeed misdeed) throws Exception {
        MockEnd mock = upgraded(client);

        misdeed.commit(mock);

        assertReset(mock);
    }

    @Test
    void aPayloadThatHasNoRoomSpoilsNoUnreadByte() throws Exception {
        MockEnd mock = upgraded(true);
        mock.real.setReading(false);
        mock.write(RING - MESSAGE, MESSAGE, cursor(1, 0));
        mock.write(MESSAGE, 0, cursor(1, MESSAGE));

        mock.sendCdc(Long.BYTES, cdc -> cdc.producer(cursor(1, MESSAGE + Long.BYTES)));

        assertReset(mock, MESSAGE + RING);
    }

    @Test
    void staleCursorsAndUnknownTokensAreIgnored() throws Exception {
        MockEnd mock = upgraded(true);
        mock.sendCdc(cdc -> cdc.consumer(MESSAGE));

        mock.sendCdc(cdc -> cdc.producer(1).consumer(1));
        mock.sendCdc(cdc -> cdc.producer(cursor(-1, RING - 1)));
        mock.sendCdc(cdc -> cdc.start(cdc.token(), 1, 0).producer(cursor(9, 0)).flags(Snapshot.ABORTED));
        mock.sendCdc(cdc -> cdc.start(~cdc.token(), cdc.sequence(), 0)
                .producer(cursor(9, 0))
                .flags(Snapshot.ABORTED));

        mock.assertUsesRings();
    }

    Stream<Arguments> whatTheAdapterRefusesFailsTheLink() {
        return Stream.of(
                misdeed(true, "an overlong message", mock -> mock.link.send(new byte[2 * KIB])),
                misdeed(true, "a write outside the ring", mock -> {
                    mock.link.write(new byte[MESSAGE], mock.peerRing(), RING - 1);
                    mock.sendCdc(cdc -> {});
                }));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource
    void whatTheAdapterRefusesFailsTheLink(boolean client, Misdeed misdeed) throws Exception {
        MockEnd mock = upgraded(client);

        misdeed.commit(mock);

        mock.real.awaitFallback(LINK_FAILED);
        mock.assertUsesTcp(true);
    }

    /** On RDMA a peer's ring is its own memory. This end's rings have the size that it chose. */
    @Test
    void aHugeRingCostsNothingHere() throws Exception {
        MockEnd mock = connect(true).exchangeTokens();
        long used = ProcessState.CURRENT.budget.totalMemoryUsed();
        mock.claimRing(512 * MIB);

        mock.upgrade(true).assertUsesRings();

        assertThat(mock.peerRing().size()).isEqualTo(RING);
        assertThat(ProcessState.CURRENT.budget.totalMemoryUsed() - used).isLessThanOrEqualTo(2 * RING);
    }
}
