package io.nettysmc.engine.connection;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.Loops;
import io.nettysmc.engine.status.Refusal;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;

/** A connection without rings whose input is records from the first byte, and an application that reads it all. */
final class RecordReader implements Connection.Observer, Boundary, AutoCloseable {
    final Loop loop;
    final ByteArrayOutputStream received = new ByteArrayOutputStream();
    int clcMessages;
    boolean ended;
    IOException error;

    private final Connection connection;
    private final ByteBuf buffer = Unpooled.wrappedBuffer(new byte[37]);

    RecordReader(ScriptedSocket socket) throws IOException {
        loop = Loops.strict(socket, () -> 0);
        connection = new Connection(socket, new SocketSettings(), this::read);
        connection.enter(new Workspace(loop));
        connection.open(this);
        connection.tcpInput().expect(this);
    }

    private void read() {
        try {
            if (!ended && connection.isReadable()) {
                ended = connection.read(buffer.clear()) < 0;
                buffer.readBytes(received, buffer.readableBytes());
                connection.wake();
            }
        } catch (IOException e) {
            error = e;
            ended = true;
        }
    }

    @Override
    public long plainBytes(TcpSocket socket, long offset, boolean atEnd) {
        return REACHED;
    }

    @Override
    public boolean isVoid() {
        return false;
    }

    @Override
    public void onClc(ByteBuffer message) {
        clcMessages++;
    }

    @Override
    public void onTcpTraffic(long bytes) {}

    @Override
    public void onWoken() {}

    @Override
    public void onDetached(Refusal why) {}

    @Override
    public void close() throws IOException {
        connection.closeNow();
    }
}
