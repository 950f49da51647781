package io.nettysmc.spring;

import io.nettysmc.channel.Smc;
import io.nettysmc.channel.SmcSettings;
import io.nettysmc.reactor.SmcLoopResources;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.http.client.ReactorResourceFactory;

/**
 * Gives SMC loops to each {@link ReactorResourceFactory} that would use Reactor Netty's global ones. Boot's own bean
 * keeps the rest of its configuration that way, and a factory to which the application has given loops is left alone.
 */
final class SmcLoopsPostProcessor implements BeanPostProcessor {
    private final ConfigurableEnvironment environment;

    SmcLoopsPostProcessor(ConfigurableEnvironment environment) {
        this.environment = environment;
    }

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof ReactorResourceFactory factory && factory.isUseGlobalResources()) {
            Throwable obstacle = Smc.unavailabilityCause();
            if (obstacle == null) {
                SmcSettings settings = BootProperties.read(environment);
                factory.setUseGlobalResources(false);
                factory.setLoopResourcesSupplier(() -> SmcLoopResources.create("reactor-http", settings));
            } else {
                LogFactory.getLog(SmcAutoConfiguration.class)
                        .warn("Reactor Netty keeps its own transport: " + obstacle.getMessage());
            }
        }
        return bean;
    }
}
