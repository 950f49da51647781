package app;

import io.netty.channel.Channel;
import io.nettysmc.reactor.SmcLoopResources;
import java.util.concurrent.atomic.AtomicReference;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingClass;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.io.FileSystemResource;
import org.springframework.core.io.Resource;
import org.springframework.http.client.ReactorResourceFactory;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.netty.http.server.HttpServerRequest;
import reactor.netty.resources.ConnectionProvider;

/** Both ends of a {@link Download} with WebFlux, by the starter or else the recipe of docs/channel.md. */
@SpringBootApplication
@RestController
public class Main {
    @Bean
    @ConditionalOnMissingClass("io.nettysmc.spring.SmcAutoConfiguration")
    ReactorResourceFactory reactorResourceFactory() {
        ReactorResourceFactory factory = new ReactorResourceFactory();
        factory.setUseGlobalResources(false);
        factory.setLoopResourcesSupplier(() -> SmcLoopResources.create("http"));
        return factory;
    }

    /** With one connection, the traffic that the server reports is that of the download. */
    @Bean
    static BeanPostProcessor oneConnection() {
        return new BeanPostProcessor() {
            @Override
            public Object postProcessBeforeInitialization(Object bean, String name) {
                if (bean instanceof ReactorResourceFactory factory) {
                    factory.setConnectionProviderSupplier(() -> ConnectionProvider.create("one", 1));
                }
                return bean;
            }
        };
    }

    /** WebFlux sends a file resource as a file region. */
    @GetMapping(Download.FILE)
    Resource file() {
        return new FileSystemResource(Download.file());
    }

    @GetMapping(Download.TRAFFIC)
    String traffic(ServerHttpRequest request) {
        AtomicReference<Channel> channel = new AtomicReference<>();
        ServerHttpRequestDecorator.<HttpServerRequest>getNativeRequest(request)
                .withConnection(connection -> channel.set(connection.channel()));
        return Traffic.of(channel.get());
    }

    public static void main(String[] args) throws Exception {
        SpringApplicationBuilder application = new SpringApplicationBuilder(Main.class)
                .properties("server.address=127.0.0.1", "server.port=0", "logging.level.root=warn");
        if (args[0].equals("server")) {
            System.out.println("port=" + application.run(args).getEnvironment().getProperty("local.server.port"));
            return;
        }
        try (ConfigurableApplicationContext context =
                application.web(WebApplicationType.NONE).run()) {
            WebClient client = context.getBean(WebClient.Builder.class)
                    .baseUrl("http://127.0.0.1:" + args[1])
                    .codecs(codecs -> codecs.defaultCodecs().maxInMemorySize(-1))
                    .build();
            Download.afterTheMove(path ->
                    client.get().uri(path).retrieve().bodyToMono(byte[].class).block());
        }
    }
}
