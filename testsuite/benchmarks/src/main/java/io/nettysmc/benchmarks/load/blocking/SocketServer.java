package io.nettysmc.benchmarks.load.blocking;

import io.nettysmc.benchmarks.load.Scenario;
import io.nettysmc.benchmarks.load.Server;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.Executor;

/** Echoes on blocking {@link Socket}s, with a thread for each. */
public final class SocketServer implements Server {
    private final Scenario scenario;
    private final ServerSocket listener;
    private final Executor threads;

    public SocketServer(Scenario scenario, String host) throws IOException {
        this.scenario = scenario;
        listener = new ServerSocket(0, 0, InetAddress.getByName(host));
        threads = Threads.of(scenario);
        Threads.execute(threads, this::accept);
    }

    private void accept() throws IOException {
        while (true) {
            Socket socket = listener.accept();
            Threads.execute(threads, () -> echo(socket));
        }
    }

    private void echo(Socket socket) throws IOException {
        try (socket) {
            socket.setTcpNoDelay(true);
            InputStream input = socket.getInputStream();
            OutputStream output = socket.getOutputStream();
            byte[] message = new byte[scenario.size()];
            while (input.readNBytes(message, 0, message.length) == message.length) {
                output.write(message);
                if (scenario.pattern() == Scenario.Pattern.CONNECT) {
                    return;
                }
            }
        }
    }

    @Override
    public String address() {
        return Integer.toString(listener.getLocalPort());
    }
}
