package io.nettysmc.engine.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.engine.linux.Bytes;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A reader whose pace is exact, since the clock is simulated. */
class SlowReaderTest {
    private static final int READ_SIZE = 100;

    /** TCP would have taken the write at once. The reader is never still for as long as a writer waits. */
    @ParameterizedTest
    @CsvSource({"SHARED_MEMORY, 5", "RDMA, 100"})
    void aTrickleOfReadsDoesNotKeepAWriteFromTcp(Scenario.Kind kind, int pauseMillis) throws IOException {
        Scenario scenario = onFabric(kind);
        Host writer = scenario.hosts().get(0);
        Host reader = scenario.hosts().get(1);
        World world = writer.world;
        List<Machine> machines = List.of(writer.machine, reader.machine);
        Bytes buffer = new Bytes(READ_SIZE);
        writer.application.defers = true;
        reader.application.setStalled(true);
        writer.machine.wakeUp();
        writer.application.write(1 << 20);
        world.settle();

        for (int i = 0; i < 20; i++) {
            world.pass(TimeUnit.MILLISECONDS.toNanos(pauseMillis), machines);
            reader.machine.wakeUp();
            assertThat(reader.connection.reader().read(buffer.address, READ_SIZE))
                    .isEqualTo(READ_SIZE);
            reader.application.received += READ_SIZE;
            world.settle();
        }

        assertThat(writer.connection.traffic().tcpBytesWritten()).isPositive();
        scenario.run();
    }

    /** Its application may close next, and has no last flush. */
    @ParameterizedTest
    @CsvSource({"SHARED_MEMORY", "RDMA"})
    void aWriteThatIsNotDeferredGoesOnByTcpAtOnce(Scenario.Kind kind) throws IOException {
        Scenario scenario = onFabric(kind);
        Host writer = scenario.hosts().get(0);
        writer.application.defers = false;
        scenario.hosts().get(1).application.setStalled(true);
        long start = writer.world.now();

        writer.machine.wakeUp();
        writer.application.write(1 << 20);

        assertThat(writer.connection.traffic().tcpBytesWritten()).isPositive();
        assertThat(writer.world.now()).isEqualTo(start);
        scenario.run();
    }

    /** The first world in which the connection upgrades before any traffic, and stays so. */
    private static Scenario onFabric(Scenario.Kind kind) throws IOException {
        for (int seed = 0; ; seed++) {
            Scenario scenario = new Scenario(seed, kind, false, null);
            World world = scenario.hosts().get(0).world;
            world.settle();
            if (!world.hasFaults
                    && scenario.hosts().stream()
                            .allMatch(host -> host.connection.ringPath().hasRings())) {
                return scenario;
            }
            scenario.run();
        }
    }
}
