package systems;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpMethod;
import java.util.concurrent.Callable;

/** The HTTP server and client of Vert.x. */
final class VertxEcho implements Server, Client {
    private final Vertx vertx = Vertx.vertx();

    @Override
    public int start(String host) {
        return await(vertx.createHttpServer()
                        .requestHandler(request -> request.body().compose(request.response()::end))
                        .listen(0, host))
                .actualPort();
    }

    @Override
    public Callable<Caller> connect(String host, int port) {
        HttpClient client = vertx.createHttpClient();
        return () -> bytes -> {
            // The request starts on a loop, so that the body cannot arrive before it is asked for.
            Promise<Buffer> body = Promise.promise();
            vertx.runOnContext(unused -> client.request(HttpMethod.POST, port, host, "/")
                    .compose(request -> request.send(Buffer.buffer(bytes)).compose(response -> response.body()))
                    .onComplete(body));
            return await(body.future()).getBytes();
        };
    }

    private static <T> T await(Future<T> future) {
        return future.toCompletionStage().toCompletableFuture().join();
    }
}
