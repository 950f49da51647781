package io.nettysmc.benchmarks.load.aeron;

import io.nettysmc.benchmarks.load.Client;
import io.nettysmc.benchmarks.load.Messages;
import io.nettysmc.benchmarks.load.Round;
import io.nettysmc.benchmarks.load.Scenario;
import io.nettysmc.benchmarks.load.Transport;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.agrona.concurrent.UnsafeBuffer;

/** Plays ping-pong, or streams, with the same clock readings as the Netty clients make. */
public final class AeronClient implements Client {
    private static final int BATCH = 256;

    private final ExecutorService thread = Executors.newSingleThreadExecutor();
    private final Scenario scenario;
    private final AeronPipe pipe;
    private final UnsafeBuffer payload;
    private final UnsafeBuffer last;

    public AeronClient(Scenario scenario, String address) {
        this.scenario = scenario;
        pipe = new AeronPipe(Path.of(address), /* client= */ true, scenario.size());
        payload = AeronPipe.direct(Messages.ordinary(scenario.size()));
        last = AeronPipe.direct(Messages.last(scenario.size()));
    }

    @Override
    public Future<?> run(Round round) {
        return thread.submit(() -> {
            if (scenario.pattern() == Scenario.Pattern.STREAM) {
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
            pipe.send(over ? last : payload);
            pipe.receive();
            long now = System.nanoTime();
            round.record(now - sentAt);
            sentAt = now;
        } while (!over);
        if (!pipe.hasReceivedLast()) {
            throw new IllegalStateException("The last echo was not of the last message");
        }
    }

    private void stream(Round round) {
        round.begin();
        do {
            for (int i = 0; i < BATCH; i++) {
                pipe.send(payload);
            }
            round.count(BATCH);
        } while (!round.isOver(System.nanoTime()));
        pipe.send(last);
        round.count(1);
        Messages.checkReceipt(
                round.operations() * scenario.size(), pipe.receive().getLong(0));
    }

    @Override
    public List<String> paths() {
        return List.of(Transport.AERON.name());
    }
}
