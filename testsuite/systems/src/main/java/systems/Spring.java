package systems;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

/** A Spring Boot application, on the server that its class path has. */
@EnableAutoConfiguration
@RestController
class Spring implements Server {
    @PostMapping("/")
    byte[] echo(@RequestBody byte[] body) {
        return body;
    }

    @Override
    public int start(String host) {
        return SpringApplication.run(
                        Spring.class, "--server.address=" + host, "--server.port=0", "--spring.main.banner-mode=off")
                .getEnvironment()
                .getRequiredProperty("local.server.port", Integer.class);
    }
}
