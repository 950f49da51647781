package io.nettysmc.testsuite.containers;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** Accepts one connection, and relays it over one of its own. It runs in a container. */
final class Proxy {
    private Proxy() {}

    /** Its own connection comes from {@code origin}. */
    static void start(InetSocketAddress front, InetSocketAddress origin, InetSocketAddress back) throws IOException {
        ServerSocket listener = new ServerSocket(front.getPort(), 1, front.getAddress());
        new Thread(() -> {
                    try (listener;
                            Socket accepted = listener.accept();
                            Socket own = new Socket()) {
                        own.setReuseAddress(true);
                        own.bind(origin);
                        own.connect(back);
                        new Thread(() -> copy(own, accepted)).start();
                        copy(accepted, own);
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                })
                .start();
    }

    private static void copy(Socket from, Socket to) {
        try {
            to.setTcpNoDelay(true);
            from.getInputStream().transferTo(to.getOutputStream());
        } catch (IOException ignored) {
            // The test has closed an end.
        }
    }
}
