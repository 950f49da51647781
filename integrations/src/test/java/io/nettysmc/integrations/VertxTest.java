package io.nettysmc.integrations;

import static io.nettysmc.integrations.Echoes.LOOPBACK;
import static io.nettysmc.integrations.Echoes.assertLeavesTcp;
import static io.nettysmc.integrations.Echoes.assertServedByTcp;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.testsupport.NameServer;
import io.nettysmc.vertx.SmcTransport;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.dns.AddressResolverOptions;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.http.WebSocket;
import io.vertx.core.http.WebSocketClient;
import io.vertx.core.net.SocketAddress;
import java.io.IOException;
import java.net.http.HttpClient.Version;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VertxTest {
    private static final int SIZE = 60_000;

    @AutoClose
    private final NameServer names = new NameServer();

    private final Vertx vertx = Vertx.builder()
            .with(new VertxOptions()
                    .setEventLoopPoolSize(2)
                    .setAddressResolverOptions(new AddressResolverOptions()
                            .addServer(LOOPBACK + ':' + names.address().getPort())
                            .setSearchDomains(List.of())))
            .withTransport(new SmcTransport())
            .build();

    VertxTest() throws IOException {}

    @AfterEach
    void close() throws Exception {
        await(vertx.close());
    }

    private int listen(SocketAddress address) throws Exception {
        return await(vertx.createHttpServer()
                        .requestHandler(request -> request.body().onSuccess(request.response()::end))
                        .webSocketHandler(socket -> socket.binaryMessageHandler(socket::writeBinaryMessage))
                        .listen(address))
                .actualPort();
    }

    @ParameterizedTest
    @CsvSource({"HTTP_1_1, HTTP_1_1", "HTTP_2, HTTP_2"})
    void http(HttpVersion protocol, Version version) throws Exception {
        int port = listen(SocketAddress.inetSocketAddress(0, LOOPBACK));
        assertServedByTcp(SIZE, JdkClient.http(port, version));
        HttpClient client = vertx.createHttpClient(
                new HttpClientOptions().setProtocolVersion(protocol).setHttp2ClearTextUpgrade(false));
        assertLeavesTcp(
                SIZE,
                message -> post(
                        client, new RequestOptions().setHost(NameServer.HOST).setPort(port), protocol, message));
    }

    /** It starts on a loop, so that the body cannot arrive before it is asked for. */
    private byte[] post(HttpClient client, RequestOptions target, HttpVersion protocol, byte[] message)
            throws Exception {
        Promise<Buffer> body = Promise.promise();
        vertx.runOnContext(unused -> client.request(target.setMethod(HttpMethod.POST))
                .compose(request -> request.send(Buffer.buffer(message)))
                .expecting(response -> response.version() == protocol)
                .compose(response -> response.body())
                .onComplete(body));
        return await(body.future()).getBytes();
    }

    @Test
    void webSocket() throws Exception {
        int port = listen(SocketAddress.inetSocketAddress(0, LOOPBACK));
        assertServedByTcp(SIZE, JdkClient.webSocket(port));
        WebSocketClient client = vertx.createWebSocketClient();
        WebSocket socket = await(client.connect(port, NameServer.HOST, "/ws"));
        assertLeavesTcp(SIZE, message -> {
            Promise<Buffer> answer = Promise.promise();
            socket.binaryMessageHandler(answer::complete).writeBinaryMessage(Buffer.buffer(message));
            return await(answer.future()).getBytes();
        });
        await(client.close());
    }

    @Test
    void unixSocketsStillWork(@TempDir Path folder) throws Exception {
        SocketAddress address =
                SocketAddress.domainSocketAddress(folder.resolve("echo").toString());
        listen(address);
        RequestOptions target =
                new RequestOptions().setServer(address).setHost(LOOPBACK).setPort(80);
        HttpClient client = vertx.createHttpClient();
        assertThat(post(client, target, HttpVersion.HTTP_1_1, new byte[] {7})).containsExactly(7);
        await(client.close());
    }

    private static <T> T await(Future<T> future) throws Exception {
        return Echoes.await(future.toCompletionStage().toCompletableFuture());
    }
}
