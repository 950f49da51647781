package io.nettysmc.integrations;

import static io.nettysmc.integrations.Echoes.DEADLINE;
import static io.nettysmc.integrations.Echoes.LOOPBACK;
import static io.nettysmc.integrations.Echoes.assertLeavesTcp;
import static io.nettysmc.integrations.Echoes.assertServedByTcp;
import static io.nettysmc.integrations.Echoes.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.DatagramChannel;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.unix.DomainSocketAddress;
import io.netty.handler.codec.http.websocketx.BinaryWebSocketFrame;
import io.netty.resolver.dns.DnsAddressResolverGroup;
import io.netty.resolver.dns.SingletonDnsServerAddressStreamProvider;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.reactor.SmcLoopResources;
import io.nettysmc.testsupport.NameServer;
import java.io.IOException;
import java.net.http.HttpClient.Version;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;
import reactor.netty.Connection;
import reactor.netty.DisposableServer;
import reactor.netty.http.HttpProtocol;
import reactor.netty.http.client.HttpClient;
import reactor.netty.http.server.HttpServer;
import reactor.netty.resources.ConnectionProvider;
import reactor.netty.resources.LoopResources;

class ReactorNettyTest {
    private static final int SIZE = 60_000;

    @AutoClose
    private final NameServer names = new NameServer();

    private final LoopResources loops = SmcLoopResources.create("test", 2, new SmcIoHandlerConfig());
    private final ConnectionProvider pool = ConnectionProvider.create("test", 1);
    private final HttpServer echo = HttpServer.create()
            .runOn(loops)
            .protocol(HttpProtocol.HTTP11, HttpProtocol.H2C)
            .route(routes -> routes.post(
                            "/echo", (in, out) -> out.send(in.receive().retain()))
                    .ws(
                            "/ws",
                            (in, out) -> out.send(in.aggregateFrames().receive().retain())));
    private final DisposableServer server = echo.host(LOOPBACK).bindNow(DEADLINE);
    private final HttpClient client = HttpClient.create(pool)
            .runOn(loops)
            .resolver(spec -> spec.dnsAddressResolverGroupProvider(resolver -> new DnsAddressResolverGroup(
                    resolver.nameServerProvider(new SingletonDnsServerAddressStreamProvider(names.address()))
                            .searchDomains(List.of()))))
            .host(NameServer.HOST)
            .port(server.port());

    ReactorNettyTest() throws IOException {}

    @AfterEach
    void dispose() {
        pool.disposeLater().block(DEADLINE);
        server.disposeNow(DEADLINE);
        assertThat(loops.isDisposed()).isFalse();
        loops.disposeLater(Duration.ZERO, DEADLINE).block(DEADLINE);
        assertThat(loops.isDisposed()).isTrue();
        assertThat(loops.onServer(true).isTerminated()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"HTTP11, HTTP_1_1", "H2C, HTTP_2"})
    void http(HttpProtocol protocol, Version version) throws Exception {
        assertServedByTcp(SIZE, JdkClient.http(server.port(), version));
        HttpClient speaking = client.protocol(protocol);
        assertLeavesTcp(SIZE, message -> post(speaking, message));
    }

    private static byte[] post(HttpClient client, byte[] message) {
        return client.post()
                .uri("/echo")
                .send(Mono.just(Unpooled.wrappedBuffer(message)))
                .responseSingle((response, body) -> body.asByteArray())
                .block(DEADLINE);
    }

    @Test
    void webSocket() throws Exception {
        assertServedByTcp(SIZE, JdkClient.webSocket(server.port()));
        Connection socket = client.websocket().uri("/ws").connect().block(DEADLINE);
        BlockingQueue<byte[]> answers = new LinkedBlockingQueue<>();
        socket.inbound().receive().asByteArray().subscribe(answers::add);
        assertLeavesTcp(SIZE, message -> {
            socket.channel().writeAndFlush(new BinaryWebSocketFrame(Unpooled.wrappedBuffer(message)));
            return answers.poll(DEADLINE.toSeconds(), TimeUnit.SECONDS);
        });
        socket.disposeNow(DEADLINE);
    }

    @Test
    void unixSocketsStillWork(@TempDir Path folder) {
        DomainSocketAddress address =
                new DomainSocketAddress(folder.resolve("echo").toFile());
        DisposableServer local = echo.bindAddress(() -> address).bindNow(DEADLINE);
        assertThat(post(HttpClient.create(pool).runOn(loops).remoteAddress(() -> address), new byte[] {7}))
                .containsExactly(7);
        local.disposeNow(DEADLINE);
    }

    @ParameterizedTest
    @ValueSource(classes = {SocketChannel.class, ServerSocketChannel.class, DatagramChannel.class})
    void channelClassesAreThoseOfTheChannels(Class<? extends Channel> type) {
        Channel channel = loops.onChannel(type, loops.onClient(true));
        channel.unsafe().closeForcibly();
        assertThat(channel).isExactlyInstanceOf(loops.onChannelClass(type, loops.onClient(true)));
    }

    @Test
    void aClientStaysOnTheLoopThatStartsIt() throws Exception {
        EventLoop loop = loops.onServer(true).next();
        assertThat(await(loop.submit(() -> List.of(
                        loops.onClient(true).next(), loops.onClient(true).next()))))
                .containsOnly(loop);
    }

    @Test
    void blockingOnALoopIsRefused() {
        assertThatThrownBy(() ->
                        await(loops.onServer(true).submit(() -> Mono.never().block(Duration.ofMillis(1)))))
                .hasMessageContaining("not supported in thread test-smc");
    }
}
