package io.nettysmc.benchmarks.load.blocking;

import io.nettysmc.benchmarks.load.Client;
import io.nettysmc.benchmarks.load.Scenario;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One caller, on a blocking {@link Socket}. */
public final class SocketClient implements UnaryOperator<byte[]> {
    private final InetSocketAddress server;
    private final boolean reconnects;
    private final byte[] answer;
    private @Nullable Socket socket;

    private SocketClient(Scenario scenario, InetSocketAddress server) {
        this.server = server;
        reconnects = scenario.pattern() == Scenario.Pattern.CONNECT;
        answer = new byte[scenario.size()];
    }

    /** The scenario's callers. Each connects when it first calls. */
    public static Client of(Scenario scenario, String host, String address) {
        InetSocketAddress server = new InetSocketAddress(host, Integer.parseInt(address));
        return new Callers(scenario, () -> new SocketClient(scenario, server));
    }

    @Override
    public byte[] apply(byte[] request) {
        try {
            if (socket == null) {
                socket = new Socket();
                socket.setTcpNoDelay(true);
                socket.connect(server);
            }
            socket.getOutputStream().write(request);
            if (socket.getInputStream().readNBytes(answer, 0, answer.length) < answer.length) {
                throw new EOFException("The server closed too early");
            }
            if (reconnects) {
                // The server closes first, so that TIME_WAIT does not use up the client's ports.
                if (socket.getInputStream().read() >= 0) {
                    throw new IOException("The answer is too long");
                }
                socket.close();
                socket = null;
            }
            return answer;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
