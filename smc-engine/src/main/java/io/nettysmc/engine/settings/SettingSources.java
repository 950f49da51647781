package io.nettysmc.engine.settings;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The settings that the process was given: environment variables, then system properties, then the agent's arguments,
 * then the {@link SettingsFile}. The later wins. Any thread.
 */
public final class SettingSources {
    /** In pieces, since a build that relocates Netty would rewrite the whole, as it does a package's name. */
    public static final String PROPERTY_PREFIX = String.join(".", "io", "nettysmc", "");

    private static final String VARIABLE_PREFIX =
            PROPERTY_PREFIX.replace('.', '_').toUpperCase(Locale.ROOT);

    private static final Map<String, Setting<?>> BY_FOLDED_NAME =
            Settings.ALL.stream().collect(Collectors.toMap(setting -> Setting.fold(setting.name), Function.identity()));

    private static final List<Entry> VARIABLES = entries(System.getenv().keySet(), System::getenv, VARIABLE_PREFIX);

    private static volatile List<Entry> arguments = List.of();

    /** The one that was last named. It is replaced under the class's lock. */
    private static volatile @Nullable SettingsFile file;

    /** The properties that {@link #readForChannel} asks for by name. */
    private static volatile Map<String, Setting<?>> channelProperties = channelProperties(properties());

    /** A text, under a name as it was written. The setting is null if the name is none's. */
    private record Entry(String origin, @Nullable Setting<?> setting, String text) {}

    private SettingSources() {}

    /**
     * Takes the text of each of the agent's flags, in their order: {@code name=value} pairs with commas between them. A
     * value may have commas too.
     */
    public static void useAgentArguments(List<String> flags) {
        List<Entry> parsed = new ArrayList<>();
        for (String text : flags) {
            for (String pair : text.split(",(?=[^,=]*=)", -1)) {
                String[] parts = pair.split("=", 2);
                String name = parts[0].strip();
                if (!pair.isBlank()) {
                    parsed.add(new Entry(name, findWithAnyPrefix(name), parts.length == 2 ? parts[1] : ""));
                }
            }
        }
        arguments = parsed;
    }

    /** The setting with this name, in any case and with any marks between its words, or null. */
    public static @Nullable Setting<?> find(String name) {
        return BY_FOLDED_NAME.get(Setting.fold(name));
    }

    /** As {@link #find}, for a name that may be written as a system property's or a variable's. */
    static @Nullable Setting<?> findWithAnyPrefix(String name) {
        return find(name.replaceFirst("(?i)^io[._]nettysmc[._]", ""));
    }

    /** The values of {@link #readAll}. */
    public static SettingValues read() {
        return readAll().values();
    }

    /**
     * The settings now. It passes over unknown names, and throws {@link IllegalArgumentException} for a bad value,
     * unless these are in the settings file.
     */
    public static ProcessSettings readAll() {
        SettingValues values = valuesOf(all(properties()));
        String path = values.given(Settings.SETTINGS_FILE);
        return path == null ? ProcessSettings.withoutFile(values) : fileAt(path).read(values);
    }

    private static synchronized SettingsFile fileAt(String path) {
        SettingsFile known = file;
        SettingsFile named = known != null && known.path.equals(path) ? known : new SettingsFile(path);
        file = named;
        return named;
    }

    /** Searches the properties for other spellings of the channels' settings, for {@link #readForChannel}. */
    public static void rememberSpellings() {
        channelProperties = channelProperties(properties());
    }

    /**
     * As {@link #read}, for the settings of a channel, and quick enough for every connect. It does not search the
     * properties, so it finds one with another spelling than the setting's own only if that was set before this class
     * was first used, or before the last {@link #rememberSpellings}.
     */
    public static SettingValues readForChannel() {
        List<Entry> properties = new ArrayList<>();
        channelProperties.forEach((name, setting) -> {
            String text = System.getProperty(name);
            if (text != null) {
                properties.add(new Entry(name, setting, text));
            }
        });
        SettingValues values = valuesOf(all(properties));
        SettingsFile known = file;
        return known == null ? values : known.startValues(values);
    }

    /** A sentence on the names that are no setting's, or null if there are none. */
    public static @Nullable String misspelling() {
        List<String> unknown = new ArrayList<>();
        for (Entry entry : all(properties())) {
            if (entry.setting == null) {
                unknown.add(entry.origin);
            }
        }
        return unknown.isEmpty() ? null : noSuchSetting(String.join(" or ", unknown), Settings.ALL);
    }

    /** The sentence for a {@code name} that is none of {@code valid}. */
    public static String noSuchSetting(String name, List<Setting<?>> valid) {
        return "There is no setting " + name + ". The settings are " + valid + '.';
    }

    private static SettingValues valuesOf(List<Entry> entries) {
        SettingValues values = SettingValues.DEFAULTS;
        for (Entry entry : entries) {
            if (entry.setting != null) {
                values = values.withText(entry.setting, entry.origin, entry.text);
            }
        }
        return values;
    }

    private static List<Entry> all(List<Entry> properties) {
        List<Entry> all = new ArrayList<>(VARIABLES);
        all.addAll(properties);
        all.addAll(arguments);
        return all;
    }

    /** The names include those of the properties' defaults, which their entries leave out. */
    private static List<Entry> properties() {
        return entries(System.getProperties().stringPropertyNames(), System::getProperty, PROPERTY_PREFIX);
    }

    private static Map<String, Setting<?>> channelProperties(List<Entry> found) {
        Map<String, Setting<?>> byName = new LinkedHashMap<>();
        for (Entry entry : found) {
            if (entry.setting != null && entry.setting.scope == Setting.Scope.CHANNEL) {
                byName.put(entry.origin, entry.setting);
            }
        }
        for (Setting<?> setting : Settings.ALL) {
            if (setting.scope == Setting.Scope.CHANNEL) {
                byName.putIfAbsent(PROPERTY_PREFIX + setting.name, setting);
            }
        }
        return byName;
    }

    private static List<Entry> entries(Set<String> names, Function<String, @Nullable String> texts, String prefix) {
        List<Entry> entries = new ArrayList<>();
        for (String name : names) {
            String text = name.regionMatches(true, 0, prefix, 0, prefix.length()) ? texts.apply(name) : null;
            if (text != null) {
                entries.add(new Entry(name, find(name.substring(prefix.length())), text));
            }
        }
        return entries;
    }
}
