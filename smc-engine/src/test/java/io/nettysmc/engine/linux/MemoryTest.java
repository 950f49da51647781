package io.nettysmc.engine.linux;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import java.io.IOException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class MemoryTest {
    private final Memory memory = Memory.allocate(4096);
    private final Memory slice = memory.slice(64, 16);

    private final Bytes bytes = new Bytes(8);

    MemoryTest() throws IOException {}

    @AfterEach
    void unmap() {
        memory.unmap();
    }

    @Test
    void copiesWithinItsRangeOnly() {
        bytes.buffer.putLong(0, 0x0102_0304_0506_0708L);
        slice.copyIn(10, bytes.address + 1, 6);
        slice.copyOut(9, bytes.address + 1, 7);

        assertThat(bytes.buffer.getLong(0)).isEqualTo(0x0100_0203_0405_0607L);
        assertThatIndexOutOfBoundsException().isThrownBy(() -> slice.copyIn(11, bytes.address, 6));
        assertThatIndexOutOfBoundsException().isThrownBy(() -> slice.copyOut(11, bytes.address, 6));
        assertThatIndexOutOfBoundsException().isThrownBy(() -> slice.copyOut(-1, bytes.address, 1));
    }

    @Test
    void copiesAcrossTheEdgeBetweenTwoWindowsOfTheAddressSpace() throws IOException {
        Memory wide = Memory.allocate((1 << 30) + 4096);
        try {
            int edge = (1 << 30) - AddressSpace.indexOf(wide.address());
            slice.putLongRelease(0, 0x0102_0304_0506_0708L);
            slice.copyOut(0, wide.address() + edge - 4, 8);

            assertThat(wide.buffer().getLong(edge - 4)).isEqualTo(0x0102_0304_0506_0708L);
        } finally {
            wide.unmap();
        }
    }

    @Test
    void anAccessAfterUnmapThrows() {
        memory.unmap();

        assertThatIndexOutOfBoundsException().isThrownBy(() -> memory.getLongAcquire(0));
        assertThatIndexOutOfBoundsException().isThrownBy(() -> slice.putLongRelease(0, 1));
        assertThatIndexOutOfBoundsException().isThrownBy(() -> slice.copyIn(0, bytes.address, 1));
    }
}
