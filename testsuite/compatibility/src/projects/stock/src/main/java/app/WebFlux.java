package app;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.function.client.WebClient;

/** An echo with WebFlux's server and client. */
@SpringBootApplication
@RestController
public class WebFlux {
    @PostMapping("/")
    byte[] echo(@RequestBody byte[] body) {
        return body;
    }

    public static void main(String[] args) throws Exception {
        if (args.length == 0) {
            String port = SpringApplication.run(WebFlux.class, "--server.address=127.0.0.1", "--server.port=0")
                    .getEnvironment()
                    .getProperty("local.server.port");
            System.out.println("port=" + port);
            return;
        }
        WebClient client = WebClient.create("http://127.0.0.1:" + args[0]);
        Requests.send(request -> client.post()
                .bodyValue(request)
                .retrieve()
                .bodyToMono(byte[].class)
                .block());
    }
}
