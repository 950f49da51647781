package io.nettysmc.engine.simulation;

import static io.nettysmc.engine.simulation.World.check;

import io.nettysmc.engine.linux.Bytes;
import io.nettysmc.engine.stream.InputBoundary;
import io.nettysmc.engine.stream.TcpSocket;
import java.io.IOException;
import java.util.Arrays;

/** Stands in for the exchange of tokens: it puts one into each direction of a stream, and strips it at its place. */
record Token(long place) implements InputBoundary {
    private static final byte[] TOKEN = {'t', 'o', 'k', 'e', 'n', '-', '4', '2'};

    static void placeBoth(World world, Host client, Host server) throws Exception {
        world.atomically(() -> {
            place(world, client, server);
            place(world, server, client);
        });
    }

    private static void place(World world, Host writer, Host reader) throws IOException {
        long place = writer.connection.tcpPath().output().plainOffset()
                + (writer.ringsOnly || writer.connection.settings().upgradeThreshold == 0
                        ? 0
                        : world.pick(0, 0, 0, 1, 50));
        reader.connection.tcpPath().input().expectControl();
        reader.connection.tcpPath().input().expect(new Token(place));
        writer.connection.tcpPath().output().placeMarker(TOKEN, place);
        writer.connection.wake();
    }

    @Override
    public long plainBytes(TcpSocket socket, long offset, boolean ended) throws IOException {
        if (offset < place) {
            return place - offset;
        }
        int waiting = Math.min(socket.available(), TOKEN.length);
        if (waiting < TOKEN.length && !ended) {
            return 0;
        }
        if (waiting > 0) {
            Bytes inbox = new Bytes(waiting);
            byte[] found = inbox.first(socket.read(inbox.address, waiting));
            check(Arrays.equals(found, 0, waiting, TOKEN, 0, waiting), "the token is not in its place");
        }
        return waiting == TOKEN.length ? REACHED : Long.MAX_VALUE;
    }

    @Override
    public boolean isVoid() {
        return false;
    }
}
