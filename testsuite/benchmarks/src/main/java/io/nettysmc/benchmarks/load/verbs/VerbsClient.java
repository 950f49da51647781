package io.nettysmc.benchmarks.load.verbs;

import io.nettysmc.benchmarks.load.Client;
import io.nettysmc.benchmarks.load.Messages;
import io.nettysmc.benchmarks.load.Round;
import io.nettysmc.benchmarks.load.Scenario;
import io.nettysmc.benchmarks.load.Transport;
import java.io.IOException;
import java.net.Socket;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Plays ping-pong on a bare queue pair. */
public final class VerbsClient implements Client {
    private final ExecutorService thread = Executors.newSingleThreadExecutor();
    private final Transport transport;
    private final VerbsPipe pipe;
    private final int size;

    public VerbsClient(Transport transport, Scenario scenario, String host, String address) throws IOException {
        this.transport = transport;
        size = scenario.size();
        try (Socket socket = new Socket(host, Integer.parseInt(address))) {
            pipe = new VerbsPipe(socket, transport, size);
        }
    }

    @Override
    public Future<?> run(Round round) {
        return thread.submit(() -> play(round));
    }

    private Round play(Round round) throws IOException {
        byte[] ordinary = Messages.ordinary(size);
        byte[] last = Messages.last(size);
        byte[] echo = new byte[size];
        long now = round.begin();
        while (!round.isOver(now)) {
            now = exchange(ordinary, echo, round, now);
        }
        exchange(last, echo, round, now);
        round.end();
        return round;
    }

    /** Returns the time of the echo. */
    private long exchange(byte[] message, byte[] echo, Round round, long sentAt) throws IOException {
        pipe.send(message);
        pipe.receive(echo);
        if (!Arrays.equals(message, echo)) {
            throw new IOException("The echo differs from the message");
        }
        long now = System.nanoTime();
        round.record(now - sentAt);
        return now;
    }

    @Override
    public List<String> paths() {
        return List.of(transport.name());
    }
}
