package io.nettysmc.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import app.sockets.Interpreter;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Two JVMs that each run an {@link Interpreter}. A step is {@code client} or {@code server} and a line for that end, or
 * one of the steps in {@link #play(String)}, which involve both.
 */
final class SocketPair implements AutoCloseable {
    private final End client;
    private final End server;

    private static final class End {
        final Child child;
        final boolean hasAgent;
        boolean switchedOff;

        End(Jdk jdk, List<String> flags) throws IOException {
            hasAgent = flags.stream().anyMatch(flag -> flag.startsWith("-javaagent"));
            child = jdk.run(
                    Duration.ofMinutes(20),
                    List.of(),
                    Stream.concat(flags.stream(), Stream.of(Interpreter.class.getName()))
                            .toArray(String[]::new));
        }

        void must(String line, String answer) throws IOException {
            assertThat(child.ask(line)).as(line).isEqualTo(answer);
        }

        long number(String line) throws IOException {
            return Long.parseLong(child.ask(line));
        }

        void setSwitch(boolean off) throws IOException {
            if (hasAgent && off != switchedOff) {
                Agent.setSwitch(number("pid"), off);
                switchedOff = off;
            }
        }
    }

    SocketPair(Jdk jdk, List<String> clientFlags, List<String> serverFlags) throws IOException {
        client = new End(jdk, clientFlags);
        server = new End(jdk, serverFlags);
    }

    /** Returns each step with its outcome. */
    List<String> play(List<String> steps) throws IOException {
        List<String> transcript = new ArrayList<>();
        for (String step : steps) {
            try {
                transcript.add(step + " -> " + play(step));
            } catch (AssertionError e) {
                throw new AssertionError(String.join("\n", transcript) + '\n' + step + " -> " + e.getMessage(), e);
            }
        }
        return transcript;
    }

    String play(String step) throws IOException {
        String[] word = step.split(" ");
        switch (word[0]) {
            case "open" -> open(word[1], word[2], word[3]);
            case "secure" -> secure();
            case "move" -> move();
            case "switch" -> end(word[1]).setSwitch(word[2].equals("off"));
            case "drain" -> drain(end(word[1]), Boolean.parseBoolean(word[2]), word[3] + ' ' + word[4]);
            default -> {
                return end(word[0]).child.ask(step.substring(word[0].length() + 1));
            }
        }
        return "done";
    }

    void awaitCounter(String end, String name, long value) throws IOException {
        end(end).must("await " + name + ' ' + value, Long.toString(value));
    }

    /** The sum of both agents' counters of this name. */
    long counter(String name) throws IOException {
        return client.number("counter " + name) + server.number("counter " + name);
    }

    private End end(String name) {
        return name.equals("client") ? client : server;
    }

    private void open(String threads, String connecting, String accepting) throws IOException {
        client.must("begin " + threads + ' ' + connecting, "done");
        server.must("begin " + threads + ' ' + accepting, "done");
        client.setSwitch(false);
        server.setSwitch(false);
        long port = server.number("a listen");
        server.must("start a accept", "done");
        client.must("a connect " + port, "done");
        server.must("join a", "done");
    }

    /** The exchange has the client read its session ticket, which a close would otherwise find unread. */
    private void secure() throws IOException {
        server.must("start a secure server", "done");
        client.must("a secure client", "done");
        server.must("join a", "done");
        exchange();
    }

    /** Exchanges small messages until one goes by shared memory in each direction, if both ends have the agent. */
    private void move() throws IOException {
        Instant deadline = Instant.now().plusSeconds(30);
        boolean moved;
        do {
            String sent = "counter SHARED_MEMORY_BYTES_SENT";
            long byClient = client.number(sent);
            long byServer = server.number(sent);
            exchange();
            moved = client.number(sent) > byClient && server.number(sent) > byServer;
            assertThat(Instant.now()).as("the time for the move").isBefore(deadline);
        } while (!moved && client.hasAgent && server.hasAgent);
    }

    /** Reads to the end, which may be clean only if all that was written has arrived. */
    private void drain(End reader, boolean mayReset, String way) throws IOException {
        String outcome = reader.child.ask("a drain " + way);
        if (!mayReset || !outcome.endsWith("Connection reset")) {
            End writer = reader == client ? server : client;
            assertThat(outcome).isEqualTo("end");
            assertThat(reader.number("received")).isGreaterThanOrEqualTo(writer.number("sent"));
        }
    }

    private void exchange() throws IOException {
        client.must("a ping", "done");
        server.must("a pong then ping", "done");
        client.must("a pong", "done");
    }

    @Override
    public void close() throws IOException {
        try (Child closing = client.child) {
            server.child.close();
        }
    }
}
