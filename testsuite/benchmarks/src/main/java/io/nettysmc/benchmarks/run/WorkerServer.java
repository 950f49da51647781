package io.nettysmc.benchmarks.run;

import com.google.gson.JsonParseException;
import io.nettysmc.benchmarks.worker.Protocol;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Runs on the servers' host. For each connection it starts a server worker, and joins the two. The command that it runs
 * is its own: the other host chooses only the transport and the traffic, at any size.
 */
public final class WorkerServer {
    /** More than the cases of any workload. */
    private static final int MAX_WORKERS = 16;

    private final Semaphore vacancies = new Semaphore(MAX_WORKERS);
    private final Jvms jvms;

    public WorkerServer(Jvms jvms) {
        this.jvms = jvms;
    }

    /**
     * Serves on {@code host}, or on all addresses if that is null, until the process is ended. Its workers then see
     * their input end.
     */
    public void serve(@Nullable String host, int port) throws IOException, InterruptedException {
        InetAddress address = host == null ? null : InetAddress.getByName(host);
        try (ServerSocket listener = new ServerSocket(port, MAX_WORKERS, address)) {
            System.out.println("Listening. On the other host, run: ./smc bench --peer "
                    + (host == null ? "ADDRESS" : host) + " --port " + listener.getLocalPort());
            for (int number = 1; ; number++) {
                vacancies.acquire();
                Socket socket = listener.accept();
                String name = "remote" + number;
                new Thread(() -> attend(socket, name), name).start();
            }
        }
    }

    private void attend(Socket socket, String name) {
        try (socket) {
            socket.setTcpNoDelay(true);
            socket.setKeepAlive(true);
            // Nothing follows the first line until the worker has answered it, so the reader takes no more.
            String setup = new BufferedReader(new InputStreamReader(socket.getInputStream(), StandardCharsets.UTF_8))
                    .readLine();
            if (setup == null) {
                return;
            }
            Protocol.Setup wanted = Protocol.JSON.fromJson(setup, Protocol.Setup.class);
            if (wanted.scenario().stock() != null) {
                throw new IOException("The peer asks for another program than the benchmarks' own");
            }
            Place place = Place.anyCore(socket.getLocalAddress().getHostAddress());
            Process worker =
                    jvms.start(name, "server", place.with(wanted.scenario().variant()), wanted.transport());
            try {
                worker.getOutputStream().write((setup + '\n').getBytes(StandardCharsets.UTF_8));
                worker.getOutputStream().flush();
                new Thread(() -> relayReplies(worker, socket), name + "-replies").start();
                copy(socket.getInputStream(), worker.getOutputStream());
            } finally {
                Jvms.stop(worker);
            }
        } catch (IOException | JsonParseException e) {
            System.err.println(name + ": " + e);
        } finally {
            vacancies.release();
        }
    }

    private static void relayReplies(Process worker, Socket socket) {
        try {
            copy(worker.getInputStream(), socket.getOutputStream());
            socket.shutdownOutput();
        } catch (IOException e) {
            if (!socket.isClosed()) {
                System.err.println(Thread.currentThread().getName() + ": " + e);
            }
        }
    }

    private static void copy(InputStream from, OutputStream to) throws IOException {
        byte[] buffer = new byte[8192];
        for (int count = from.read(buffer); count >= 0; count = from.read(buffer)) {
            to.write(buffer, 0, count);
            to.flush();
        }
    }
}
