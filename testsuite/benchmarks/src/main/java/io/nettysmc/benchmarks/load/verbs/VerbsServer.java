package io.nettysmc.benchmarks.load.verbs;

import io.nettysmc.benchmarks.load.Messages;
import io.nettysmc.benchmarks.load.Scenario;
import io.nettysmc.benchmarks.load.Server;
import io.nettysmc.benchmarks.load.Transport;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Echoes one client's messages, until each round's last. */
public final class VerbsServer implements Server {
    private final ExecutorService thread = Executors.newSingleThreadExecutor();
    private final Future<VerbsPipe> connected;
    private final byte[] message;
    private final int port;

    public VerbsServer(Transport transport, Scenario scenario, String host) throws IOException {
        message = new byte[scenario.size()];
        ServerSocket listener = new ServerSocket(0, 1, InetAddress.getByName(host));
        port = listener.getLocalPort();
        connected = thread.submit(() -> {
            try (listener;
                    Socket socket = listener.accept()) {
                return new VerbsPipe(socket, transport, message.length);
            }
        });
    }

    @Override
    public String address() {
        return Integer.toString(port);
    }

    @Override
    public void beginRound() {
        thread.execute(this::echo);
    }

    private void echo() {
        try {
            VerbsPipe pipe = connected.get();
            do {
                pipe.receive(message);
                pipe.send(message);
            } while (message[message.length - 1] != Messages.END);
        } catch (IOException | ExecutionException | InterruptedException e) {
            // The client then fails its round.
            System.err.println("The server stops: " + e);
        }
    }
}
