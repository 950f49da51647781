package io.nettysmc.benchmarks.load.blocking;

import io.nettysmc.benchmarks.load.Scenario;
import io.nettysmc.benchmarks.load.Server;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/**
 * Echoes as servlet containers serve. One thread selects, and hands each ready channel to a pool. The worker reads and
 * writes, and then gives the channel back.
 */
public final class SelectorServer implements Server {
    private static final int WORKERS = 10;

    private final Executor workers = Executors.newFixedThreadPool(WORKERS);
    private final Selector selector = Selector.open();
    private final ServerSocketChannel listener = ServerSocketChannel.open();
    private final int size;

    public SelectorServer(Scenario scenario, String host) throws IOException {
        size = scenario.size();
        listener.bind(new InetSocketAddress(host, 0));
        Executor threads = Threads.of(scenario);
        Threads.execute(threads, this::accept);
        Threads.execute(threads, this::select);
    }

    private void accept() throws IOException {
        while (true) {
            SocketChannel channel = listener.accept().setOption(StandardSocketOptions.TCP_NODELAY, true);
            channel.configureBlocking(false).register(selector, SelectionKey.OP_READ, ByteBuffer.allocate(size));
            selector.wakeup();
        }
    }

    private void select() throws IOException {
        while (true) {
            selector.select(key -> {
                key.interestOps(0);
                Threads.execute(workers, () -> echo(key));
            });
        }
    }

    private void echo(SelectionKey key) throws IOException {
        SocketChannel channel = (SocketChannel) key.channel();
        ByteBuffer buffer = (ByteBuffer) key.attachment();
        if (channel.read(buffer) < 0) {
            channel.close();
            return;
        }
        channel.write(buffer.flip());
        buffer.compact();
        key.interestOps(buffer.position() == 0 ? SelectionKey.OP_READ : SelectionKey.OP_WRITE);
        selector.wakeup();
    }

    @Override
    public String address() {
        return Integer.toString(listener.socket().getLocalPort());
    }
}
