package io.nettysmc.examples;

import io.netty.channel.Channel;
import io.netty.channel.EventLoopGroup;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command line that the examples share. Each gets an event loop group and an address. */
@Command(showDefaultValues = true, sortOptions = false)
abstract class Example implements Callable<Integer> {
    @Option(names = "--host", description = "The server's address.")
    private String host = "127.0.0.1";

    @Option(names = "--port", description = "The server's port. Given 0, a server picks one.")
    private int port;

    @Option(names = "--transport", description = "One of ${COMPLETION-CANDIDATES}.")
    Transport transport = Transport.SMC;

    @Option(names = "--help", usageHelp = true, description = "Show this help.")
    boolean help;

    Example(int defaultPort) {
        port = defaultPort;
    }

    abstract void run(EventLoopGroup group, InetSocketAddress address) throws Exception;

    /** Runs the example, and returns its exit status. */
    final int execute(String... args) {
        return new CommandLine(this)
                .setExecutionExceptionHandler((failure, command, parsed) -> {
                    command.getErr().println(command.getCommandName() + ": " + failure);
                    return 1;
                })
                .execute(args);
    }

    @Override
    public final Integer call() throws Exception {
        checkRange("--port", port, 0, 65535);
        InetSocketAddress address = new InetSocketAddress(InetAddress.getByName(host), port);
        EventLoopGroup group = transport.newGroup();
        try {
            run(group, address);
            return 0;
        } finally {
            group.shutdownGracefully(0, 5, TimeUnit.SECONDS).sync();
        }
    }

    /** Says where a server listens, and waits until it is closed. */
    final void serve(Channel server) throws InterruptedException {
        String address = NetUtil.toSocketAddressString((InetSocketAddress) server.localAddress());
        System.out.println("Listening on " + address + " with " + transport);
        server.closeFuture().sync();
    }

    static void checkRange(String option, long value, long min, long max) {
        if (value < min || value > max) {
            throw new IllegalArgumentException(option + " is " + value + ", but must be from " + min + " to " + max);
        }
    }
}
