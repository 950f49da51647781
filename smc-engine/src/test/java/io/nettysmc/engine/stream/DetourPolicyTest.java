package io.nettysmc.engine.stream;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.ring.Conduit;
import io.nettysmc.engine.ring.Cursor;
import io.nettysmc.engine.ring.Rings;
import io.nettysmc.engine.ring.TestTraits;
import io.nettysmc.engine.status.Counters;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How long a writer spins before a full ring, on a clock that advances by a microsecond with each poll. */
class DetourPolicyTest {
    private static final int RING_SIZE = 4096;

    private final Memory memory = Memory.allocate(RING_SIZE);
    private final DetourPolicy policy = new DetourPolicy(null, null);
    private Rings rings;
    private long micros;
    private final Loop loop = new Loop(null, Runnable::run, () -> TimeUnit.MICROSECONDS.toNanos(micros), false);

    DetourPolicyTest() throws IOException {}

    @AfterEach
    void unmap() {
        memory.unmap();
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        // reader, bytes on TCP before the ring, bytes read in a microsecond, finds room, microseconds spun
        "quick,                        0,      100, true,  21",
        "stopped,                      0,      0,   false, 201",
        "slow within the ring,         0,      1,   false, 201",
        "stopped within a detour,      100000, 0,   false, 201",
        "soon through a detour,        100000, 100, true,  1021",
        "far from the end of a detour, 900000, 100, false, 2010"
    })
    void spinsLongerOnlyForAReaderThatIsGettingThroughADetour(
            String reader, long onTcp, long rate, boolean findsRoom, long spun) throws IOException {
        connect(onTcp, rate);

        assertThat(fillAndSpin()).isEqualTo(findsRoom);
        assertThat(micros).isEqualTo(spun);
    }

    @Test
    void stopsSpinningForASlowReaderThatFreesRoomInTimeForEverySpin() throws IOException {
        connect(0, RING_SIZE / 2 / 128);

        assertThat(spinsThatFindRoom(1000)).isEqualTo(32);
        assertThat(micros).isEqualTo(32 * 128);
    }

    @Test
    void goesOnSpinningForAQuickReader() throws IOException {
        connect(0, RING_SIZE / 2 / 16);

        assertThat(spinsThatFindRoom(1000)).isEqualTo(1000);
    }

    private int spinsThatFindRoom(int limit) throws IOException {
        int spins = 0;
        while (spins < limit && fillAndSpin()) {
            spins++;
        }
        return spins;
    }

    private boolean fillAndSpin() throws IOException {
        rings.put(memory.address(), rings.room());
        rings.send();
        return policy.spinForRoom(rings, loop);
    }

    /** The reader sends a CDC for each half of the ring that it has read. */
    private void connect(long onTcp, long rate) {
        Conduit conduit = (Conduit) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Conduit.class},
                (proxy, method, arguments) -> switch (method.getName()) {
                    case "traits" -> TestTraits.DIRECT;
                    case "sndbuf", "rmb" -> memory;
                    case "peerRmbSize" -> RING_SIZE;
                    case "peerReadOffset" -> micros * rate;
                    case "poll" -> {
                        long next = rings.peerConsumed() + RING_SIZE / 2;
                        if (++micros * rate >= onTcp + next) {
                            rings.onCdc(0, Cursor.of(next, RING_SIZE), 0, 0);
                        }
                        yield null;
                    }
                    default -> null;
                });
        rings = new Rings(conduit, new Counters(), () -> {});
        rings.resumeAt(onTcp);
    }
}
