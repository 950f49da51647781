package io.nettysmc.engine.stream;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.ring.Conduit;
import io.nettysmc.engine.ring.Rings;
import io.nettysmc.engine.ring.TestTraits;
import io.nettysmc.engine.settings.SocketSettings;
import io.nettysmc.engine.status.Counters;
import java.io.IOException;
import java.lang.reflect.Proxy;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Which of the writes that find a full ring go by TCP at once. */
class DetourPolicyTest {
    private static final int MIB = 1 << 20;
    private static final long LONGEST_STALL = TestTraits.DIRECT.maxStallNanos();

    private final Memory memory = Memory.allocate(4 * MIB);
    private long read;
    private final DetourPolicy policy = new DetourPolicy(null, new SocketSettings(), () -> read);

    DetourPolicyTest() throws IOException {}

    @AfterEach
    void unmap() {
        memory.unmap();
    }

    @Test
    void aBurstDoesUntilItIsAsLongAsTcpsBuffers() {
        Rings rings = full(MIB);

        assertThat(policy.isDueAtOnce(rings, 10 * MIB, 0)).isTrue();
        assertThat(policy.isDueAtOnce(rings, 13 * MIB - 1, LONGEST_STALL)).isTrue();
        assertThat(policy.isDueAtOnce(rings, 13 * MIB, 2 * LONGEST_STALL)).isFalse();
    }

    @Test
    void aReadOrAPauseBeginsANewBurst() {
        Rings rings = full(MIB);
        policy.isDueAtOnce(rings, MIB, 0);

        read++;
        assertThat(policy.isDueAtOnce(rings, 10 * MIB, 0)).isTrue();
        assertThat(policy.isDueAtOnce(rings, 20 * MIB, 0)).isFalse();
        assertThat(policy.isDueAtOnce(rings, 20 * MIB, LONGEST_STALL + 1)).isTrue();
    }

    @Test
    void noneDoesIfTheRingHoldsAsMuchAsTcp() {
        assertThat(policy.isDueAtOnce(full(4 * MIB), 4 * MIB, 0)).isFalse();
    }

    private Rings full(int size) {
        Conduit conduit = (Conduit) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Conduit.class},
                (proxy, method, arguments) -> switch (method.getName()) {
                    case "traits" -> TestTraits.DIRECT;
                    case "sndbuf", "rmb" -> memory.slice(0, size);
                    case "peerRmbSize" -> size;
                    default -> null;
                });
        Rings rings = new Rings(conduit, new Counters(), () -> {});
        rings.tx.put(memory.address(), size);
        return rings;
    }
}
