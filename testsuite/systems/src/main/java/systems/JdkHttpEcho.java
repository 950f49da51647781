package systems;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.concurrent.Callable;

/** The JDK's HttpClient. */
final class JdkHttpEcho implements Client {
    @Override
    public Callable<Caller> connect(String host, int port) {
        HttpClient client = HttpClient.newHttpClient();
        URI uri = URI.create("http://" + host + ':' + port + '/');
        return () -> request -> client.send(
                        HttpRequest.newBuilder(uri)
                                .header("Content-Type", "application/octet-stream")
                                .POST(HttpRequest.BodyPublishers.ofByteArray(request))
                                .build(),
                        HttpResponse.BodyHandlers.ofByteArray())
                .body();
    }
}
