package io.nettysmc.engine.stream;

import io.nettysmc.engine.linux.Bytes;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.Loops;
import io.nettysmc.engine.rdma.ClcRecords;
import io.nettysmc.engine.settings.SocketSettings;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;

/** A connection without rings whose input is records from the first byte, and an application that reads it all. */
final class RecordReader implements AutoCloseable {
    private static final int READ_SIZE = 37;
    private static final Bytes BUFFER = new Bytes(READ_SIZE);

    final Loop loop;
    final ByteArrayOutputStream received = new ByteArrayOutputStream();
    int clcMessages;
    boolean ended;
    IOException error;

    private final Connection connection;

    RecordReader(ScriptedSocket socket) throws IOException {
        loop = Loops.strict(socket, () -> 0);
        connection = new Connection(socket, new SocketSettings(), Loops.NOBODY, this::read);
        connection.enter(new StreamContext(loop, ByteBuffer.allocateDirect(StreamContext.SCRATCH_SIZE)));
        connection.open(Streams.NO_OBSERVER);
        connection.tcpPath().input().useControl(new ClcRecords(message -> clcMessages++, () -> {}));
        connection.tcpPath().input().expect(Streams.RECORDS_AT_ONCE);
    }

    private void read() {
        try {
            if (!ended && connection.reader().isReadable()) {
                int count = connection.reader().read(BUFFER.address, READ_SIZE);
                ended = count < 0;
                received.writeBytes(BUFFER.first(count));
                connection.wake();
            }
        } catch (IOException e) {
            error = e;
            ended = true;
        }
    }

    @Override
    public void close() throws IOException {
        connection.closeNow();
    }
}
