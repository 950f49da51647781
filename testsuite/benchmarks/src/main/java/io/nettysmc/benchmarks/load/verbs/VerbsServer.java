package io.nettysmc.benchmarks.load.verbs;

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

/** Echoes one client's messages, or counts those of its stream, until each round's last. */
public final class VerbsServer implements Server {
    private final ExecutorService thread = Executors.newSingleThreadExecutor();
    private final Future<VerbsPipe> connected;
    private final boolean stream;
    private final int port;
    private long received;

    public VerbsServer(Transport transport, Scenario scenario, String host) throws IOException {
        stream = scenario.pattern() == Scenario.Pattern.STREAM;
        ServerSocket listener = new ServerSocket(0, 1, InetAddress.getByName(host));
        port = listener.getLocalPort();
        connected = thread.submit(() -> {
            try (listener;
                    Socket socket = listener.accept()) {
                return new VerbsPipe(socket, transport, scenario);
            }
        });
    }

    @Override
    public String address() {
        return Integer.toString(port);
    }

    @Override
    public void beginRound() {
        thread.execute(this::serve);
    }

    private void serve() {
        try {
            VerbsPipe pipe = connected.get();
            boolean last;
            do {
                last = pipe.receive() == VerbsPipe.LAST;
                if (!stream) {
                    pipe.send(last);
                } else if (++received % VerbsPipe.BATCH == 0 || last) {
                    pipe.sendCount(received);
                }
            } while (!last);
        } catch (IOException | ExecutionException | InterruptedException e) {
            // The client then fails its round.
            System.err.println("The server stops: " + e);
        }
    }
}
