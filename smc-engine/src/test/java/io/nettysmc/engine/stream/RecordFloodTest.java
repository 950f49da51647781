package io.nettysmc.engine.stream;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.engine.rdma.ClcRecords;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecordFloodTest {
    private static final int RECORDS = 50_000;

    /** A peer that keeps the socket full of such records must not keep the loop from its other channels. */
    @ParameterizedTest
    @ValueSource(bytes = {Records.REPLAY, Records.END, ClcRecords.LINK_LOST})
    void recordsThatBringNothingAreReadOverManyTurns(byte type) throws IOException {
        ByteBuffer flood = ByteBuffer.allocate((RECORDS + 2) * (Records.HEADER_SIZE + 1));
        flood.putInt(Records.DATA << 24).putInt(1).putLong(0).put((byte) 'a');
        for (int i = 0; i < RECORDS; i++) {
            flood.putInt(type << 24)
                    .putInt(1)
                    .putLong(type == Records.END ? 2 : 0)
                    .put(new byte[type == Records.REPLAY ? 1 : 0]);
        }
        flood.putInt(Records.DATA << 24).putInt(1).putLong(1).put((byte) 'b');
        byte[] bytes = new byte[flood.position()];
        flood.get(0, bytes);

        ScriptedSocket socket = new ScriptedSocket();
        try (RecordReader reader = new RecordReader(socket)) {
            socket.feed(bytes);
            int unread = bytes.length;
            do {
                assertThat(unread - socket.available()).as("read in one turn").isLessThan(bytes.length / 10);
                unread = socket.available();
            } while (reader.loop.work().runJobs() > 0);
            assertThat(reader.received).hasToString("ab");
        }
    }
}
