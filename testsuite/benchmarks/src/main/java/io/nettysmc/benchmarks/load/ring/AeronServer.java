package io.nettysmc.benchmarks.load.ring;

import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import io.nettysmc.benchmarks.load.Scenario;
import io.nettysmc.benchmarks.load.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.agrona.concurrent.IdleStrategy;

/** A {@link RingServer} on Aeron's IPC, with the media driver in its JVM. Nothing here opens a network socket. */
public final class AeronServer implements Server {
    private final RingServer server;
    private volatile boolean inRound;

    public AeronServer(Scenario scenario) throws IOException {
        Path folder = Files.createTempDirectory(Path.of("/dev/shm"), "smc-bench");
        MediaDriver driver = MediaDriver.launch(new MediaDriver.Context()
                .aeronDirectoryName(folder.toString())
                .dirDeleteOnStart(true)
                .dirDeleteOnShutdown(true)
                .threadingMode(ThreadingMode.SHARED)
                .sharedIdleStrategy(new SleepingIdle()));
        Runtime.getRuntime().addShutdownHook(new Thread(driver::close));
        AeronPipe pipe = new AeronPipe(folder, /* client= */ false, scenario.size());
        server = new RingServer(folder, pipe, pipe, scenario);
    }

    @Override
    public String address() {
        return server.address();
    }

    @Override
    public void beginRound() {
        inRound = true;
        server.beginRound();
        server.thread.execute(() -> inRound = false);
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
