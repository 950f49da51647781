package io.nettysmc.benchmarks.load.ring;

import io.nettysmc.benchmarks.load.Messages;
import io.nettysmc.benchmarks.load.RingShape;
import io.nettysmc.benchmarks.load.Scenario;
import io.nettysmc.benchmarks.load.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Echoes messages, or counts a stream, until each round's last message. */
public final class RingServer extends RingEnd implements Server {
    private final Path file;

    RingServer(Path file, Pipe toServer, Pipe toClient, Scenario scenario) {
        super(toServer, toClient, scenario);
        this.file = file;
    }

    public static RingServer create(RingShape shape, Scenario scenario) throws IOException {
        Path file = Files.createTempFile(Path.of("/dev/shm"), "smc-bench", ".ring");
        file.toFile().deleteOnExit();
        return new RingServer(
                file,
                MappedPipe.map(file, 0, shape, scenario.size()),
                MappedPipe.map(file, 1, shape, scenario.size()),
                scenario);
    }

    @Override
    public String address() {
        return file.toString();
    }

    @Override
    public void beginRound() {
        thread.execute(streaming ? this::count : this::echo);
    }

    private void echo() {
        do {
            toServer.receive(received);
            toClient.send(received);
        } while (received.get(size - 1) != Messages.END);
    }

    private void count() {
        long bytes = 0;
        do {
            toServer.receive(received);
            bytes += size;
        } while (received.get(size - 1) != Messages.END);
        toClient.send(received.putLong(0, bytes));
    }
}
