package io.nettysmc.spring;

import io.nettysmc.channel.SmcSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MutablePropertySources;
import org.springframework.core.env.StandardEnvironment;

/** The settings among Boot's properties, with Boot's spellings and its order of sources. */
final class BootProperties {
    private static final String PREFIX = "io.nettysmc";

    private BootProperties() {}

    /** Throws {@link IllegalArgumentException} for a bad value or an unknown name. */
    static SmcSettings read(ConfigurableEnvironment environment) {
        Map<String, String> texts = unknownIn(environment);
        Binder binder = Binder.get(environment);
        for (String name : SmcSettings.names()) {
            binder.bind(PREFIX + '.' + kebabCase(name), Bindable.listOf(String.class))
                    .ifBound(parts -> texts.put(name, String.join(",", parts)));
        }
        texts.replace("upgrade", "false", "off"); // YAML reads a bare off as false.
        return SmcSettings.parse(texts);
    }

    private static String kebabCase(String name) {
        return name.replaceAll("([A-Z])", "-$1").toLowerCase(Locale.ROOT);
    }

    /**
     * The properties under the prefix that name no setting. It leaves out the process's own properties and variables,
     * which the transport checks itself.
     */
    private static Map<String, String> unknownIn(ConfigurableEnvironment environment) {
        MutablePropertySources sources = new MutablePropertySources(environment.getPropertySources());
        sources.remove(StandardEnvironment.SYSTEM_PROPERTIES_PROPERTY_SOURCE_NAME);
        sources.remove(StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME);
        Map<String, String> given = new HashMap<>(new Binder(ConfigurationPropertySources.from(sources))
                .bind(PREFIX, Bindable.mapOf(String.class, String.class))
                .orElseGet(Map::of));
        List<ConfigurationPropertyName> known = SmcSettings.names().stream()
                .map(name -> ConfigurationPropertyName.of(kebabCase(name)))
                .toList();
        given.keySet()
                .removeIf(name -> known.contains(
                        ConfigurationPropertyName.adapt(name, '.').chop(1)));
        return given;
    }
}
