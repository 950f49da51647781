package io.nettysmc.spring;

import io.micrometer.core.instrument.binder.MeterBinder;
import io.nettysmc.metrics.SmcMetrics;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.http.client.ReactorResourceFactory;
import reactor.netty.resources.LoopResources;

/** Puts WebFlux's server and Boot's {@code WebClient.Builder} on SMC, and binds the meters. Boot finds it by itself. */
@AutoConfiguration
@ConditionalOnClass({LoopResources.class, ReactorResourceFactory.class})
public final class SmcAutoConfiguration {
    private SmcAutoConfiguration() {}

    @Bean
    static SmcLoopsPostProcessor smcLoopsPostProcessor(ConfigurableEnvironment environment) {
        return new SmcLoopsPostProcessor(environment);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterBinder.class)
    static final class Meters {
        @Bean
        @ConditionalOnMissingBean
        SmcMetrics smcMetrics() {
            return new SmcMetrics();
        }
    }
}
