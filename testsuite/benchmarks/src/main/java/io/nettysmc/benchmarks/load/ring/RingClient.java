package io.nettysmc.benchmarks.load.ring;

import io.nettysmc.benchmarks.load.Client;
import io.nettysmc.benchmarks.load.Messages;
import io.nettysmc.benchmarks.load.RingShape;
import io.nettysmc.benchmarks.load.Round;
import io.nettysmc.benchmarks.load.Scenario;
import io.nettysmc.benchmarks.load.Transport;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Future;

/** Plays ping-pong, or streams, with the same clock readings as the Netty clients make. */
public final class RingClient extends RingEnd implements Client {
    private static final int BATCH = 256;

    private final Transport transport;
    private final ByteBuffer payload;
    private final ByteBuffer last;

    private RingClient(Transport transport, Pipe toServer, Pipe toClient, Scenario scenario) {
        super(toServer, toClient, scenario);
        this.transport = transport;
        payload = direct(Messages.ordinary(size));
        last = direct(Messages.last(size));
    }

    public static RingClient onRing(RingShape shape, Scenario scenario, String address) throws IOException {
        Path file = Path.of(address);
        Pipe toServer = MappedPipe.map(file, 0, shape, scenario.size());
        Pipe toClient = MappedPipe.map(file, 1, shape, scenario.size());
        Files.delete(file);
        return new RingClient(Transport.RING, toServer, toClient, scenario);
    }

    public static RingClient onAeron(Scenario scenario, String address) {
        Pipe pipe = new AeronPipe(Path.of(address), /* client= */ true, scenario.size());
        return new RingClient(Transport.AERON, pipe, pipe, scenario);
    }

    @Override
    public Future<?> run(Round round) {
        return thread.submit(() -> {
            if (streaming) {
                stream(round);
            } else {
                pingPong(round);
            }
            round.end();
        });
    }

    private void pingPong(Round round) {
        long sentAt = round.begin();
        boolean over;
        do {
            over = round.isOver(sentAt);
            toServer.send(over ? last : payload);
            toClient.receive(received);
            long now = System.nanoTime();
            round.record(now - sentAt);
            sentAt = now;
        } while (!over);
        if (received.get(size - 1) != Messages.END) {
            throw new IllegalStateException("The last echo was not of the last message");
        }
    }

    private void stream(Round round) {
        round.begin();
        do {
            for (int i = 0; i < BATCH; i++) {
                toServer.send(payload);
            }
            round.count(BATCH);
        } while (!round.isOver(System.nanoTime()));
        toServer.send(last);
        round.count(1);
        toClient.receive(received);
        Messages.checkReceipt(round.operations() * size, received.getLong(0));
    }

    @Override
    public List<String> paths() {
        return List.of(transport.name());
    }
}
