package app;

import io.nettysmc.vertx.SmcTransport;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.dns.AddressResolverOptions;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.net.impl.ConnectionBase;
import java.util.List;

/**
 * Both ends of a {@link Download} with Vert.x, by the recipe of docs/channel.md. The client finds the server by a
 * name that only the name server in the property {@code dns} knows, so its resolver needs datagrams on the same loops.
 */
public final class Main {
    public static void main(String[] args) throws Exception {
        Vertx vertx = Vertx.builder()
                .with(new VertxOptions()
                        .setAddressResolverOptions(new AddressResolverOptions()
                                .addServer(System.getProperty("dns"))
                                .setSearchDomains(List.of())))
                .withTransport(new SmcTransport())
                .build();
        if (args[0].equals("server")) {
            int port = vertx.createHttpServer()
                    .requestHandler(Main::answer)
                    .listen(0, "127.0.0.1")
                    .await()
                    .actualPort();
            System.out.println("port=" + port);
            return;
        }
        try {
            HttpClient client = vertx.createHttpClient(new PoolOptions().setHttp1MaxSize(1));
            Download.afterTheMove(path -> get(vertx, client, Integer.parseInt(args[1]), path));
        } finally {
            vertx.close().await();
        }
    }

    private static void answer(HttpServerRequest request) {
        if (request.path().equals(Download.FILE)) {
            request.response().sendFile(Download.file().toString());
        } else {
            request.response().end(Traffic.of(((ConnectionBase) request.connection()).channel()));
        }
    }

    /** The request starts on a loop, so that the body cannot arrive before it is asked for. */
    private static byte[] get(Vertx vertx, HttpClient client, int port, String path) {
        Promise<Buffer> body = Promise.promise();
        vertx.runOnContext(unused -> client.request(HttpMethod.GET, port, "download.test", path)
                .compose(request -> request.send())
                .compose(response -> response.body())
                .onComplete(body));
        return body.future().await().getBytes();
    }
}
