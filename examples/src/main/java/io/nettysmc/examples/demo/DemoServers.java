package io.nettysmc.examples.demo;

import io.netty.channel.Channel;
import io.netty.channel.EventLoopGroup;
import io.nettysmc.examples.EchoServer;
import io.nettysmc.examples.HttpServer;
import io.nettysmc.examples.Transport;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The demo's second process: both example servers, on SMC and on epoll. It prints their ports as one line. */
@Command(name = "demo-servers")
public final class DemoServers implements Callable<Integer> {
    private static final int SERVERS = 4;

    @Option(names = "--host")
    private String host = "127.0.0.1";

    @Option(names = "--ports", split = ",", description = "Echo and HTTP on SMC, and then on epoll.")
    private int[] ports = new int[SERVERS];

    @Option(names = "--child", description = "End with standard input, and so with the parent process.")
    private boolean child;

    public static void main(String[] args) {
        System.exit(new CommandLine(new DemoServers()).execute(args));
    }

    @Override
    public Integer call() throws InterruptedException, IOException {
        checkPorts(ports);
        EventLoopGroup smc = Transport.SMC.newGroup();
        EventLoopGroup epoll = Transport.EPOLL.newGroup();
        StringJoiner bound = new StringJoiner(",");
        for (Channel server : List.of(
                EchoServer.bind(Transport.SMC, smc, address(0)),
                HttpServer.bind(Transport.SMC, smc, address(1)),
                EchoServer.bind(Transport.EPOLL, epoll, address(2)),
                HttpServer.bind(Transport.EPOLL, epoll, address(3)))) {
            bound.add(Integer.toString(((InetSocketAddress) server.localAddress()).getPort()));
        }
        System.out.println(Demo.PORTS_PREFIX + bound);
        if (child) {
            System.in.transferTo(OutputStream.nullOutputStream());
        } else {
            smc.terminationFuture().sync();
        }
        return 0;
    }

    static void checkPorts(int[] ports) {
        if (ports.length != SERVERS) {
            throw new IllegalArgumentException("--ports needs four: echo and HTTP on SMC, and then on epoll");
        }
    }

    private InetSocketAddress address(int index) {
        return new InetSocketAddress(host, ports[index]);
    }
}
