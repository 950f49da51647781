package io.nettysmc.testsuite.support;

import io.nettysmc.channel.Smc;
import io.nettysmc.testsupport.Leaks;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.Serializable;
import java.io.StringWriter;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The process behind a {@link Peer}. It answers requests on its standard streams, and ends with its input. */
final class PeerMain {
    private static final Duration LIFETIME = Duration.ofMinutes(30);

    /** A request threw. As text, since exceptions may hold things that cannot be serialized. */
    record Failure(String trace) implements Serializable {}

    private Node node;

    private PeerMain() {}

    public static void main(String[] args) {
        OutputStream replies = System.out;
        System.setOut(System.err);
        CompletableFuture.delayedExecutor(LIFETIME.toSeconds(), TimeUnit.SECONDS)
                .execute(() -> Runtime.getRuntime().halt(1));
        Leaks.watch();
        Smc.ensureAvailability();
        PeerMain peer = new PeerMain();
        try {
            while (true) {
                write(replies, peer.answer(read(System.in)));
            }
        } catch (IOException | ClassNotFoundException e) {
            System.err.println("A test's peer has lost its test: " + e);
        } finally {
            Runtime.getRuntime().halt(1);
        }
    }

    private Object answer(Object request) {
        try {
            if (request instanceof Peer.NodeFactory factory) {
                if (node != null) {
                    node.close();
                }
                node = factory.create();
                return null;
            }
            if (node == null) {
                node = Node.smc();
            }
            if (request instanceof Peer.Query<?> query) {
                return query.apply(node);
            }
            ((Peer.Action) request).accept(node);
            return null;
        } catch (Throwable t) {
            return failure(t);
        }
    }

    private static Failure failure(Throwable cause) {
        StringWriter trace = new StringWriter();
        cause.printStackTrace(new PrintWriter(trace));
        return new Failure(trace.toString());
    }

    static void write(OutputStream stream, Object message) throws IOException {
        ObjectOutputStream objects = new ObjectOutputStream(stream);
        objects.writeObject(message);
        objects.flush();
    }

    static Object read(InputStream stream) throws IOException, ClassNotFoundException {
        return new ObjectInputStream(stream).readObject();
    }
}
