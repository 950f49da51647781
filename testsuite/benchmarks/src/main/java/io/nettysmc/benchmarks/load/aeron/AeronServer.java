package io.nettysmc.benchmarks.load.aeron;

import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import io.nettysmc.benchmarks.load.Scenario;
import io.nettysmc.benchmarks.load.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.agrona.concurrent.IdleStrategy;
import org.agrona.concurrent.UnsafeBuffer;

/** Echoes messages, or counts a stream. The media driver is in its JVM, and nothing here opens a network socket. */
public final class AeronServer implements Server {
    private final ExecutorService thread = Executors.newSingleThreadExecutor();
    private final Path folder = Files.createTempDirectory(Path.of("/dev/shm"), "smc-bench");
    private final Scenario scenario;
    private final AeronPipe pipe;
    private volatile boolean inRound;

    public AeronServer(Scenario scenario) throws IOException {
        this.scenario = scenario;
        MediaDriver driver = MediaDriver.launch(new MediaDriver.Context()
                .aeronDirectoryName(folder.toString())
                .dirDeleteOnStart(true)
                .dirDeleteOnShutdown(true)
                .threadingMode(ThreadingMode.SHARED)
                .sharedIdleStrategy(new SleepingIdle()));
        Runtime.getRuntime().addShutdownHook(new Thread(driver::close));
        pipe = new AeronPipe(folder, /* client= */ false, scenario.size());
    }

    @Override
    public String address() {
        return folder.toString();
    }

    @Override
    public void beginRound() {
        inRound = true;
        thread.execute(scenario.pattern() == Scenario.Pattern.STREAM ? this::count : this::echo);
        thread.execute(() -> inRound = false);
    }

    private void echo() {
        do {
            pipe.send(pipe.receive());
        } while (!pipe.hasReceivedLast());
    }

    private void count() {
        long bytes = 0;
        UnsafeBuffer message;
        do {
            message = pipe.receive();
            bytes += scenario.size();
        } while (!pipe.hasReceivedLast());
        message.putLong(0, bytes);
        pipe.send(message);
    }

    /** The driver only moves the writers' limits, so it sleeps, and leaves the cores to the ends and other cases. */
    private final class SleepingIdle implements IdleStrategy {
        @Override
        public void idle(int workCount) {
            idle();
        }

        @Override
        public void idle() {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(inRound ? 1 : 10));
        }

        @Override
        public void reset() {}
    }
}
