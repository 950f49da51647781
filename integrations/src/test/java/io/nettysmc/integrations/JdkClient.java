package io.nettysmc.integrations;

import static io.nettysmc.integrations.Echoes.LOOPBACK;
import static io.nettysmc.integrations.Echoes.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.integrations.Echoes.Echo;
import java.io.ByteArrayOutputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** Clients that know nothing of Netty or SMC. */
final class JdkClient {
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();

    private JdkClient() {}

    static Echo http(int port, HttpClient.Version version) throws Exception {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://" + LOOPBACK + ':' + port + "/echo"))
                .version(version);
        // The change to HTTP/2 is made by a request with no body.
        await(CLIENT.sendAsync(request.build(), HttpResponse.BodyHandlers.discarding()));
        return message -> {
            HttpResponse<byte[]> response = await(CLIENT.sendAsync(
                    request.POST(HttpRequest.BodyPublishers.ofByteArray(message))
                            .build(),
                    HttpResponse.BodyHandlers.ofByteArray()));
            assertThat(response.version()).isEqualTo(version);
            return response.body();
        };
    }

    static Echo webSocket(int port) throws Exception {
        BlockingQueue<byte[]> answers = new LinkedBlockingQueue<>();
        WebSocket.Listener listener = new WebSocket.Listener() {
            private final ByteArrayOutputStream parts = new ByteArrayOutputStream();

            @Override
            public CompletionStage<?> onBinary(WebSocket socket, ByteBuffer data, boolean last) {
                while (data.hasRemaining()) {
                    parts.write(data.get());
                }
                if (last) {
                    answers.add(parts.toByteArray());
                    parts.reset();
                }
                socket.request(1);
                return null;
            }
        };
        WebSocket socket = await(
                CLIENT.newWebSocketBuilder().buildAsync(URI.create("ws://" + LOOPBACK + ':' + port + "/ws"), listener));
        return message -> {
            await(socket.sendBinary(ByteBuffer.wrap(message), true));
            return answers.poll(Echoes.DEADLINE.toSeconds(), TimeUnit.SECONDS);
        };
    }
}
