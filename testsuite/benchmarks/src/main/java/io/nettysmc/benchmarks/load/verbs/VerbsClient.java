package io.nettysmc.benchmarks.load.verbs;

import io.nettysmc.benchmarks.load.Client;
import io.nettysmc.benchmarks.load.Messages;
import io.nettysmc.benchmarks.load.Round;
import io.nettysmc.benchmarks.load.Scenario;
import io.nettysmc.benchmarks.load.Transport;
import java.io.IOException;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Plays ping-pong or sends a stream, on a bare queue pair. A message in flight stands for each connection. */
public final class VerbsClient implements Client {
    /** A stream reads the clock once in this many messages. */
    private static final int MESSAGES_PER_CLOCK_READ = 16;

    private final ExecutorService thread = Executors.newSingleThreadExecutor();
    private final Transport transport;
    private final Scenario scenario;
    private final VerbsPipe pipe;

    // A stream's messages, in all rounds: counted <= sent.
    private long counted;
    private long sent;

    public VerbsClient(Transport transport, Scenario scenario, String host, String address) throws IOException {
        this.transport = transport;
        this.scenario = scenario;
        try (Socket socket = new Socket(host, Integer.parseInt(address))) {
            pipe = new VerbsPipe(socket, transport, scenario);
        }
    }

    @Override
    public Future<?> run(Round round) {
        return thread.submit(() -> scenario.pattern() == Scenario.Pattern.STREAM ? stream(round) : play(round));
    }

    private Round play(Round round) throws IOException {
        long[] sentAt = new long[scenario.connections()];
        long now = round.begin();
        for (int i = 0; i < sentAt.length; i++) {
            sentAt[i] = now;
            pipe.send(false);
        }
        // Echoes come in order, so each belongs to the next place.
        for (int i = 0, inFlight = sentAt.length; inFlight > 0; i = i + 1 == sentAt.length ? 0 : i + 1) {
            expect(0);
            now = System.nanoTime();
            round.record(now - sentAt[i]);
            if (round.isOver(now)) {
                inFlight--;
            } else {
                sentAt[i] = now;
                pipe.send(false);
            }
        }
        round.end();
        pipe.send(true);
        expect(VerbsPipe.LAST);
        return round;
    }

    private void expect(long echo) throws IOException {
        if (pipe.receive() != echo) {
            throw new IOException("The echo differs from the message");
        }
    }

    private Round stream(Round round) throws IOException {
        long before = sent;
        round.begin();
        boolean last;
        do {
            while (sent - counted >= pipe.window) {
                counted = pipe.receive();
            }
            last = ++sent % MESSAGES_PER_CLOCK_READ == 0 && round.isOver(System.nanoTime());
            pipe.send(last);
        } while (!last);
        while (counted < sent) {
            counted = pipe.receive();
        }
        Messages.checkReceipt(sent * scenario.size(), counted * scenario.size());
        round.count(sent - before);
        round.end();
        return round;
    }

    @Override
    public List<String> paths() {
        return List.of(transport.name());
    }
}
