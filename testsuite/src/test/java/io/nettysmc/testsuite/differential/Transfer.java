package io.nettysmc.testsuite.differential;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static io.nettysmc.testsuite.support.Scale.MIB;

import io.netty.channel.ChannelOption;
import io.netty.channel.epoll.EpollChannelOption;
import io.nettysmc.testsuite.support.Node;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Megabytes in one direction, as drawn from a seed. It is more than a reader's socket holds, and no outcome depends on
 * how much more a path buffers.
 *
 * @param buffers SO_SNDBUF and SO_RCVBUF at both ends, or 0 for neither
 */
record Transfer(
        long seed,
        Move move,
        Reader reader,
        Ending ending,
        boolean byClient,
        int buffers,
        boolean noDelay,
        boolean corked,
        int linger,
        List<Message> messages)
        implements Serializable {
    /** When a connection that starts on TCP moves. */
    enum Move {
        BEFORE_THE_TRANSFER,
        DURING_IT,
        NEVER
    }

    enum Reader {
        FAST,
        SLOW,
        SHAPED,
        PAUSED_AT_FIRST
    }

    enum Ending {
        CLOSE,
        SHUTDOWN_OUTPUT,
        WRITER_KILLED,
        READER_KILLED
    }

    enum Form {
        DIRECT,
        HEAP,
        COMPOSITE,
        FILE
    }

    record Message(Form form, int length) implements Serializable {
        @Override
        public String toString() {
            return form + " " + length;
        }
    }

    /** Successive seeds take the readers, the endings and the moves in turn, so that a few cover them all. */
    static Transfer of(long seed, int mebibytes, boolean mayKill) {
        SplittableRandom random = new SplittableRandom(seed);
        List<Message> messages = new ArrayList<>();
        for (int left = random.nextInt(MIB, mebibytes * MIB);
                left > 0;
                left -= messages.get(messages.size() - 1).length) {
            messages.add(new Message(
                    Form.values()[random.nextInt(Form.values().length)],
                    random.nextInt(2, 1 << random.nextInt(8, 22))));
        }
        Ending ending = Ending.values()[(int) (mayKill && seed % 3 == 0 ? 2 + seed / 3 % 2 : seed % 3 % 2)];
        Reader reader = Reader.values()[(int) (seed % Reader.values().length)];
        return new Transfer(
                seed,
                Move.values()[seed % 7 == 6 ? 2 : (int) (seed / 2 % 2)],
                ending == Ending.READER_KILLED ? Reader.PAUSED_AT_FIRST : reader,
                ending,
                random.nextBoolean(),
                List.of(0, 0, 48 * KIB, 128 * KIB).get(random.nextInt(4)),
                random.nextBoolean(),
                random.nextInt(4) == 0,
                random.nextInt(4) == 0 ? 600 : -1,
                messages);
    }

    long length() {
        return messages.stream().mapToLong(Message::length).sum();
    }

    void applyOptionsTo(Node node) {
        node.option(ChannelOption.SO_SNDBUF, buffers == 0 ? null : buffers)
                .option(ChannelOption.SO_RCVBUF, buffers == 0 ? null : buffers)
                .option(ChannelOption.TCP_NODELAY, noDelay)
                .option(EpollChannelOption.TCP_CORK, corked)
                .option(EpollChannelOption.TCP_USER_TIMEOUT, 600_000)
                // A process that is killed cannot linger.
                .option(ChannelOption.SO_LINGER, ending == Ending.CLOSE ? linger : -1);
    }
}
