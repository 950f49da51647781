package app;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpMethod;

/** An echo with the HTTP server and client of Vert.x. */
public final class VertxEcho {
    private static final String HOST = System.getProperty("host", "127.0.0.1");

    public static void main(String[] args) throws Exception {
        Vertx vertx = Vertx.vertx();
        if (args.length == 0) {
            int port = await(vertx.createHttpServer()
                            .requestHandler(request -> request.body().compose(request.response()::end))
                            .listen(0, HOST))
                    .actualPort();
            System.out.println("port=" + port);
            return;
        }
        HttpClient client = vertx.createHttpClient();
        Requests.send(bytes -> {
            // The request starts on a loop, so that the body cannot arrive before it is asked for.
            Promise<Buffer> body = Promise.promise();
            vertx.runOnContext(unused -> client.request(HttpMethod.POST, Integer.parseInt(args[0]), HOST, "/")
                    .compose(request -> request.send(Buffer.buffer(bytes)))
                    .compose(response -> response.body())
                    .onComplete(body));
            return await(body.future()).getBytes();
        });
    }

    private static <T> T await(Future<T> future) {
        return future.toCompletionStage().toCompletableFuture().join();
    }
}
