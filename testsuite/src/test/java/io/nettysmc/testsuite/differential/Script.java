package io.nettysmc.testsuite.differential;

import io.netty.channel.socket.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;

/**
 * What two applications do to one connection, as drawn from a seed. No outcome depends on how much a path can buffer:
 * a write is either small, or goes to a peer that is reading.
 *
 * @param threshold the traffic after which AUTO looks for its peer, so that the handover falls anywhere in the script
 */
record Script(long seed, int threshold, Options client, Options server, List<Step> steps) {
    private static final int MAX_STEPS = 16;
    private static final int MAX_BURST = 4;
    private static final int MAX_SMALL = 4096;
    private static final int MAX_BULK = 600_000;

    /** The most that the small writes of one direction add up to. It fits TCP's first window. */
    private static final int SMALL_BUDGET = 24 * 1024;

    enum Kind {
        WRITE,
        FLUSH,
        SEND,
        /** A write and flush of more than a ring may hold. */
        SEND_BULK,
        READ,
        AUTO_READ_ON,
        AUTO_READ_OFF,
        SHUTDOWN_OUTPUT,
        CLOSE,
        RESET
    }

    record Options(boolean autoRead, boolean halfClosure, boolean autoClose) {
        void applyTo(SocketChannel channel) {
            channel.config()
                    .setAutoRead(autoRead)
                    .setAllowHalfClosure(halfClosure)
                    .setAutoClose(autoClose);
        }
    }

    record Operation(Kind kind, int length) {
        void applyTo(End end) {
            switch (kind) {
                case WRITE -> end.write(length);
                case FLUSH -> end.channel.flush();
                case SEND, SEND_BULK -> end.send(length);
                case READ -> end.read(length);
                case AUTO_READ_ON -> end.setAutoRead(true);
                case AUTO_READ_OFF -> end.setAutoRead(false);
                case SHUTDOWN_OUTPUT -> end.shutdownOutput();
                case CLOSE -> end.close();
                case RESET -> end.reset();
            }
        }

        @Override
        public String toString() {
            return length == 0 ? kind.name() : kind + " " + length;
        }
    }

    /** Operations that one end does in one task of its loop. */
    record Step(boolean byClient, List<Operation> operations) {
        boolean isBulk() {
            return operations.get(0).kind == Kind.SEND_BULK;
        }

        @Override
        public String toString() {
            return (byClient ? "client " : "server ") + operations;
        }
    }

    static Script of(long seed) {
        return new Generator(seed).generate();
    }

    /** The options and the first {@code count} steps. */
    String describe(int count) {
        return "seed " + seed + ", threshold " + threshold + "\nclient " + client + "\nserver " + server + '\n'
                + steps.stream().limit(count).map(Step::toString).collect(Collectors.joining("\n"));
    }

    private static final class Generator {
        private final long seed;
        private final SplittableRandom random;
        private final Side client;
        private final Side server;
        private boolean ending;

        Generator(long seed) {
            this.seed = seed;
            random = new SplittableRandom(seed);
            client = new Side(options());
            server = new Side(options());
        }

        private Options options() {
            return new Options(random.nextInt(3) > 0, random.nextInt(3) > 0, random.nextBoolean());
        }

        Script generate() {
            int threshold = random.nextInt(4) * MAX_SMALL;
            int count = random.nextInt(4, MAX_STEPS);
            int firstEnding = random.nextInt(count);
            List<Step> steps = new ArrayList<>();
            for (int i = 0; i < count; i++) {
                steps.add(step(random.nextBoolean(), i >= firstEnding));
            }
            boolean clientFirst = random.nextBoolean();
            steps.add(new Step(clientFirst, List.of(new Operation(Kind.CLOSE, 0))));
            steps.add(new Step(!clientFirst, List.of(new Operation(Kind.CLOSE, 0))));
            return new Script(seed, threshold, client.options, server.options, steps);
        }

        private Step step(boolean byClient, boolean mayEnd) {
            if (!ending && (byClient ? server : client).autoRead && random.nextInt(8) == 0) {
                return new Step(byClient, List.of(new Operation(Kind.SEND_BULK, random.nextInt(1, MAX_BULK))));
            }
            List<Operation> operations = new ArrayList<>();
            for (int i = random.nextInt(MAX_BURST); i >= 0; i--) {
                operations.add(mayEnd && random.nextInt(5) == 0 ? ending() : ordinary(byClient ? client : server));
            }
            return new Step(byClient, operations);
        }

        private Operation ending() {
            ending = true;
            List<Kind> kinds = List.of(Kind.SHUTDOWN_OUTPUT, Kind.SHUTDOWN_OUTPUT, Kind.CLOSE, Kind.RESET);
            return new Operation(kinds.get(random.nextInt(kinds.size())), 0);
        }

        private Operation ordinary(Side side) {
            int length = random.nextInt(1 << random.nextInt(13));
            return switch (random.nextInt(10)) {
                case 0, 1 -> new Operation(Kind.WRITE, side.spend(length));
                case 2, 3, 4 -> new Operation(Kind.SEND, side.spend(length));
                case 5 -> new Operation(Kind.FLUSH, 0);
                case 6, 7 -> new Operation(Kind.READ, length + 1);
                default -> {
                    side.autoRead = random.nextBoolean();
                    yield new Operation(side.autoRead ? Kind.AUTO_READ_ON : Kind.AUTO_READ_OFF, 0);
                }
            };
        }
    }

    /** What the generator must remember of one end. */
    private static final class Side {
        final Options options;
        boolean autoRead;
        int budget = SMALL_BUDGET;

        Side(Options options) {
            this.options = options;
            autoRead = options.autoRead;
        }

        int spend(int length) {
            int granted = Math.min(length, budget);
            budget -= granted;
            return granted;
        }
    }
}
