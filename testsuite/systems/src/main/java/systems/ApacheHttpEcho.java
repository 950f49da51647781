package systems;

import java.util.concurrent.Callable;
import org.apache.hc.client5.http.classic.HttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.io.entity.EntityUtils;
import org.apache.hc.core5.http.io.support.ClassicRequestBuilder;

/** Apache's classic HttpClient, which keeps blocking sockets in a pool. */
final class ApacheHttpEcho implements Client {
    @Override
    public Callable<Caller> connect(String host, int port) {
        HttpClient client = HttpClients.createDefault();
        String uri = "http://" + host + ':' + port + '/';
        return () -> request -> client.execute(
                ClassicRequestBuilder.post(uri)
                        .setEntity(request, ContentType.APPLICATION_OCTET_STREAM)
                        .build(),
                response -> EntityUtils.toByteArray(response.getEntity()));
    }
}
