package io.nettysmc.engine.linux;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class MemoryTest {
    private final Memory memory = Memory.allocate(4096);
    private final Memory slice = memory.slice(64, 16);

    MemoryTest() throws IOException {}

    @AfterEach
    void unmap() {
        memory.unmap();
    }

    static Stream<ByteBuf> buffers() {
        return Stream.of(
                Unpooled.buffer(8),
                Unpooled.directBuffer(8),
                Unpooled.wrappedBuffer(
                        Unpooled.directBuffer(3).writeZero(3),
                        Unpooled.buffer(5).writeZero(5)));
    }

    @ParameterizedTest
    @MethodSource("buffers")
    void copiesWithinItsRangeOnly(ByteBuf buffer) {
        try {
            slice.copyIn(10, buffer.clear().writeLong(0x0102_0304_0506_0708L), 1, 6);
            slice.copyOut(9, buffer.clear().writeByte(9), 7);
            assertThat(buffer.getLong(0)).isEqualTo(0x0900_0203_0405_0607L);
            assertThatIndexOutOfBoundsException().isThrownBy(() -> slice.copyIn(11, buffer, 0, 6));
            assertThatIndexOutOfBoundsException().isThrownBy(() -> slice.copyIn(0, buffer, 3, 6));
            assertThatIndexOutOfBoundsException().isThrownBy(() -> slice.copyOut(0, buffer, 1));
            assertThatIndexOutOfBoundsException().isThrownBy(() -> slice.copyOut(-1, buffer.clear(), 1));
        } finally {
            buffer.release();
        }
    }

    @Test
    void anAccessAfterUnmapThrows() {
        memory.unmap();
        ByteBuf buffer = Unpooled.wrappedBuffer(new byte[1]);
        assertThatIndexOutOfBoundsException().isThrownBy(() -> memory.getLongAcquire(0));
        assertThatIndexOutOfBoundsException().isThrownBy(() -> slice.putLongRelease(0, 1));
        assertThatIndexOutOfBoundsException().isThrownBy(() -> slice.copyIn(0, buffer, 0, 1));
    }
}
