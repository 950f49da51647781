package io.nettysmc.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.channel.SmcChannelOption;
import java.lang.reflect.Field;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What japicmp does not see: a constant that is no longer public, and an option whose name has changed. */
class ReleasedOptionsTest {
    @Test
    void eachReleasedOptionIsStillPublicUnderItsName() throws Exception {
        ClassPath released = ClassPath.released();
        List<URL> jars = new ArrayList<>();
        for (Path entry : released.entries()) {
            jars.add(entry.toUri().toURL());
        }
        try (URLClassLoader loader =
                new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            Map<String, String> options = constantsOf(loader.loadClass(SmcChannelOption.class.getName()));
            assertThat(options).containsKey("UPGRADE");
            assertThat(constantsOf(SmcChannelOption.class)).containsAllEntriesOf(options);
        }
    }

    private static Map<String, String> constantsOf(Class<?> type) throws IllegalAccessException {
        Map<String, String> constants = new HashMap<>();
        for (Field field : type.getFields()) {
            constants.put(field.getName(), field.get(null).toString());
        }
        return constants;
    }
}
