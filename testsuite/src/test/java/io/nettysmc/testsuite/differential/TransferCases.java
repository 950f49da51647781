package io.nettysmc.testsuite.differential;

import static io.nettysmc.testsuite.support.Scale.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.traffic.ChannelTrafficShapingHandler;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.DataPathEvent;
import io.nettysmc.channel.SmcChannelOption;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.testsuite.differential.Transfer.Ending;
import io.nettysmc.testsuite.differential.Transfer.Move;
import io.nettysmc.testsuite.differential.Transfer.Reader;
import io.nettysmc.testsuite.support.Agent;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Peer;
import io.nettysmc.testsuite.support.Scale;
import io.nettysmc.testsuite.support.Waiting;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Plays each {@link Transfer} on epoll and then on a path. Both applications must have seen the same.
 * {@code -Dsmc.seed} and {@code -Dsmc.transfers} choose the transfers.
 */
abstract class TransferCases {
    private static final long FIRST_SEED = Long.getLong("smc.seed", 1);
    private static final Map<Transfer, List<String>> ON_EPOLL = new HashMap<>();

    @OnEachPath
    void behavesAsEpollDoes(Path path) {
        // On RDMA a killed writer is a known difference, and each new process takes the lab half a minute.
        boolean rdma = path.dataPath == DataPath.RDMA;
        int count = Integer.getInteger("smc.transfers", rdma ? Scale.of(4, 12) : Scale.of(8, 84));
        for (long seed = FIRST_SEED; seed < FIRST_SEED + count; seed++) {
            Transfer transfer = Transfer.of(seed, rdma ? 2 : 10, !rdma);
            try {
                assertThat(play(path, transfer))
                        .isEqualTo(ON_EPOLL.computeIfAbsent(transfer, TransferCases::playOnEpoll));
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("With -Dsmc.seed=" + seed + ", " + transfer + ": " + e.getMessage(), e);
            }
        }
    }

    private static List<String> playOnEpoll(Transfer transfer) {
        if (!Agent.isHere()) {
            return play(Path.EPOLL, transfer);
        }
        try (Peer plain = Peer.start()) {
            return plain.get(there -> play(Path.EPOLL, transfer));
        }
    }

    private static List<String> play(Path path, Transfer transfer) {
        boolean writerIsEpoll = path.isEpoll() || (path == Path.EPOLL_PEER && !transfer.byClient());
        boolean readerIsEpoll = path.isEpoll() || (path == Path.EPOLL_PEER && transfer.byClient());
        try (Side writer =
                        new Side(() -> node(path, writerIsEpoll, transfer), transfer.ending() == Ending.WRITER_KILLED);
                Side reader = new Side(
                        () -> node(path, readerIsEpoll, transfer), transfer.ending() == Ending.READER_KILLED)) {
            long upgrades = path == Path.AGENT ? Agent.count("UPGRADES") : 0;
            connect(transfer.byClient() ? writer : reader, transfer.byClient() ? reader : writer);
            if (path == Path.AGENT) {
                Agent.awaitCount("UPGRADES", upgrades + (writer.peer == null && reader.peer == null ? 2 : 1));
            } else if (path.hasFabric()
                    && (path.mode == UpgradeMode.REQUIRED || transfer.move() == Move.BEFORE_THE_TRANSFER)) {
                List.of(writer, reader)
                        .forEach(side -> side.run(node -> node.end().awaitPath(path.dataPath)));
            }
            reader.run(node -> prepare(node.end(), transfer.reader()));
            writer.run(node -> TransferWriter.start(node.end(), transfer));
            return finish(path, transfer, writer, reader);
        }
    }

    private static Node node(Path path, boolean epoll, Transfer transfer) {
        Fabric fabric = path.dataPath == DataPath.RDMA ? Fabric.rdma() : Fabric.sharedMemory();
        Node node = epoll
                ? Node.epoll()
                : Node.smc(fabric, new SmcIoHandlerConfig().setHandshakeTimeout(Waiting.DEADLINE))
                        .mode(path.mode)
                        .patient();
        if (!epoll && transfer.move() != Move.DURING_IT) {
            node.option(SmcChannelOption.UPGRADE_THRESHOLD, transfer.move() == Move.NEVER ? Integer.MAX_VALUE : 0);
        }
        transfer.applyOptionsTo(node);
        return node;
    }

    private static void connect(Side client, Side server) {
        InetSocketAddress address = server.get(Node::listen);
        client.run(node -> node.connect(address));
        server.run(Node::accept);
    }

    private static void prepare(End end, Reader reader) {
        switch (reader) {
            case SLOW -> end.channel().pipeline().addFirst(new Pauses());
            case SHAPED -> end.channel().pipeline().addFirst(new ChannelTrafficShapingHandler(0, 40 * MIB, 20));
            case PAUSED_AT_FIRST -> end.setReading(false);
            default -> {}
        }
    }

    private static List<String> finish(Path path, Transfer transfer, Side writer, Side reader) {
        List<String> seen = new ArrayList<>();
        if (transfer.reader() == Reader.PAUSED_AT_FIRST) {
            seen.add("while paused: "
                    + reader.get(node -> {
                        Thread.sleep(
                                path.dataPath == DataPath.RDMA ? 2000 : 100); // Time for a detour, and for a close.
                        return node.end().received() + " " + node.end().events();
                    }));
        }
        if (transfer.ending() == Ending.READER_KILLED) {
            reader.peer.kill();
            writer.run(node -> node.end().awaitEvent(End.Event.INACTIVE));
        } else if (transfer.reader() == Reader.PAUSED_AT_FIRST) {
            reader.run(node -> node.end().setReading(true));
        }
        seen.add("writer: " + writer.get(node -> TransferWriter.outcomeAt(node.end(), transfer)));
        if (transfer.ending() == Ending.WRITER_KILLED) {
            writer.peer.kill();
        }
        if (transfer.ending() != Ending.READER_KILLED) {
            seen.add("reader: " + reader.get(node -> outcomeAt(node.end(), path, transfer)));
        }
        return seen;
    }

    private static String outcomeAt(End reader, Path path, Transfer transfer) {
        reader.awaitEvent(End.Event.INACTIVE);
        if (path == Path.AGENT) {
            assertThat(Agent.count("SHARED_MEMORY_BYTES_RECEIVED")).isPositive();
        } else if (path.mode == UpgradeMode.REQUIRED) {
            assertThat(reader.receivedByFabric()).isEqualTo(reader.received());
        } else if (path.hasFabric() && transfer.move() == Move.BEFORE_THE_TRANSFER) {
            assertThat(reader.receivedByFabric()).isPositive();
        } else if (path.hasFabric() && transfer.move() == Move.DURING_IT && transfer.reader() == Reader.SLOW) {
            // Other readers may be through before the handshake is.
            assertThat(reader.pathEvents()).extracting(DataPathEvent::path).contains(path.dataPath);
        }
        return reader.received() - transfer.length() + " bytes too many, " + reader.events() + reader.exceptions();
    }

    /**
     * Stops reading after each of its first reads: mostly for less time than a writer waits, and now and then for more.
     */
    private static final class Pauses extends ChannelInboundHandlerAdapter {
        private static final int COUNT = 40;

        private int reads;

        @Override
        public void channelRead(ChannelHandlerContext ctx, Object message) {
            if (++reads <= COUNT) {
                ctx.channel().config().setAutoRead(false);
                ctx.executor()
                        .schedule(
                                () -> ctx.channel().config().setAutoRead(true),
                                reads % 10 == 0 ? 25 : 2,
                                TimeUnit.MILLISECONDS);
            }
            ctx.fireChannelRead(message);
        }
    }

    /** An application: in this process or, if it is to be killed, in another. */
    private static final class Side implements AutoCloseable {
        final Peer peer;
        private final Node node;

        Side(Peer.NodeFactory factory, boolean apart) {
            peer = apart ? (Agent.isHere() ? Agent.start() : Peer.start()).use(factory) : null;
            node = apart ? null : factory.create();
        }

        <T> T get(Peer.Query<T> query) {
            try {
                return peer != null ? peer.get(query) : query.apply(node);
            } catch (Exception e) {
                throw new AssertionError(e);
            }
        }

        void run(Peer.Action action) {
            get(there -> {
                action.accept(there);
                return null;
            });
        }

        @Override
        public void close() {
            if (peer != null) {
                peer.close();
            } else {
                node.close();
            }
        }
    }
}
