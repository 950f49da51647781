package io.nettysmc.engine.stream;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.ring.Conduit;
import io.nettysmc.engine.ring.Rings;
import io.nettysmc.engine.ring.TestTraits;
import io.nettysmc.engine.status.Counters;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How long a writer spins before a full ring, on a clock that advances by a microsecond with each poll. */
class DetourPolicyTest {
    private static final int RING_SIZE = 4096;

    private Rings rings;
    private long micros;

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
        Memory memory = Memory.allocate(RING_SIZE);
        try {
            rings = new Rings(conduit(memory, onTcp, rate), new Counters(), () -> {});
            rings.resumeAt(onTcp);
            rings.put(memory.address(), RING_SIZE);
            rings.send();
            Loop loop = new Loop(null, Runnable::run, () -> TimeUnit.MICROSECONDS.toNanos(micros));

            assertThat(DetourPolicy.spinForRoom(rings, loop)).isEqualTo(findsRoom);
            assertThat(micros).isEqualTo(spun);
        } finally {
            memory.unmap();
        }
    }

    /** Its reader sends a CDC once it has read half the ring. */
    private Conduit conduit(Memory memory, long onTcp, long rate) {
        return (Conduit) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Conduit.class},
                (proxy, method, arguments) -> switch (method.getName()) {
                    case "traits" -> TestTraits.DIRECT;
                    case "sndbuf", "rmb" -> memory;
                    case "peerRmbSize" -> RING_SIZE;
                    case "peerReadOffset" -> micros * rate;
                    case "poll" -> {
                        if (++micros * rate >= onTcp + RING_SIZE / 2) {
                            rings.onCdc(0, RING_SIZE / 2, 0, 0);
                        }
                        yield null;
                    }
                    default -> null;
                });
    }
}
