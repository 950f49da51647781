package io.nettysmc.benchmarks.run;

import io.nettysmc.benchmarks.load.Transport;
import io.nettysmc.benchmarks.worker.Protocol;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** The connection to one worker, which is a child process or is behind another host's {@link WorkerServer}. */
final class WorkerLink implements Closeable {
    private static final long PATIENCE_NANOS = TimeUnit.MINUTES.toNanos(3);
    private static final int CONNECT_MILLIS = 10_000;

    private final BlockingQueue<String> replies = new LinkedBlockingQueue<>();
    private final String role;
    private final OutputStream output;
    private final Closeable stop;

    private WorkerLink(String role, InputStream input, OutputStream output, Closeable stop) {
        this.role = role;
        this.output = output;
        this.stop = stop;
        Thread reader = new Thread(() -> read(input), role + "-reader");
        reader.setDaemon(true);
        reader.start();
    }

    static WorkerLink local(Settings settings, String name, String role, Place place, Transport transport)
            throws IOException {
        Process process = settings.jvms().start(name, role, place, transport);
        return new WorkerLink(role, process.getInputStream(), process.getOutputStream(), () -> Jvms.stop(process));
    }

    static WorkerLink remoteServer(Settings settings) throws IOException {
        Socket socket = new Socket();
        try {
            socket.connect(new InetSocketAddress(settings.host(), settings.agentPort()), CONNECT_MILLIS);
            socket.setTcpNoDelay(true);
            return new WorkerLink("server", socket.getInputStream(), socket.getOutputStream(), socket);
        } catch (IOException e) {
            socket.close();
            throw new IOException(
                    "Cannot reach " + settings.host() + " on port " + settings.agentPort() + " (" + e
                            + "); run ./smc bench --listen there",
                    e);
        }
    }

    private void read(InputStream input) {
        String reason = "it ended";
        try (BufferedReader lines = new BufferedReader(new InputStreamReader(input, StandardCharsets.UTF_8))) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                if (line.startsWith(Protocol.REPLY) || line.startsWith(Protocol.FAILURE)) {
                    replies.add(line);
                } else {
                    System.err.println("[" + role + "] " + line);
                }
            }
        } catch (IOException e) {
            reason = e.toString();
        }
        replies.add(Protocol.FAILURE + reason);
    }

    void send(Object message) throws IOException {
        output.write((Protocol.JSON.toJson(message) + "\n").getBytes(StandardCharsets.UTF_8));
        output.flush();
    }

    /** Waits for a reply to work that should take {@code nanos}. */
    <T> T receive(Class<T> type, long nanos) throws IOException, InterruptedException {
        String line = replies.poll(nanos + PATIENCE_NANOS, TimeUnit.NANOSECONDS);
        if (line == null) {
            throw new IOException("The " + role + " does not answer");
        }
        if (line.startsWith(Protocol.FAILURE)) {
            throw new IOException("The " + role + " failed: " + line.substring(Protocol.FAILURE.length()));
        }
        return Protocol.JSON.fromJson(line.substring(Protocol.REPLY.length()), type);
    }

    <T> T call(Object message, Class<T> type) throws IOException, InterruptedException {
        send(message);
        return receive(type, 0);
    }

    @Override
    public void close() {
        try {
            stop.close();
        } catch (IOException e) {
            System.err.println("While stopping the " + role + ": " + e);
        }
    }
}
