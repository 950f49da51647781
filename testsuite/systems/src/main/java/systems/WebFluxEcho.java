package systems;

import java.util.concurrent.Callable;
import org.springframework.web.reactive.function.client.WebClient;

/** Spring Boot's WebFlux on Reactor Netty, and WebClient. */
final class WebFluxEcho extends Spring implements Client {
    @Override
    public Callable<Caller> connect(String host, int port) {
        WebClient client = WebClient.create("http://" + host + ':' + port);
        return () -> request -> client.post()
                .bodyValue(request)
                .retrieve()
                .bodyToMono(byte[].class)
                .block();
    }
}
