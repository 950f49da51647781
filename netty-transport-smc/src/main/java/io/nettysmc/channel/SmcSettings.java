package io.nettysmc.channel;

import io.netty.channel.ChannelOption;
import io.nettysmc.engine.settings.Setting;
import io.nettysmc.engine.settings.SettingSources;
import io.nettysmc.engine.settings.SettingValues;
import io.nettysmc.engine.settings.Settings;
import io.nettysmc.engine.settings.SocketSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Settings from text, for a framework that has a configuration of its own. They win over those of the process. */
public final class SmcSettings {
    private static final List<Setting<?>> VALID = Settings.ALL.stream()
            .filter(setting -> setting.scope == Setting.Scope.CHANNEL || setting.scope == Setting.Scope.GROUP)
            .toList();

    private final SettingValues values;

    private SmcSettings(SettingValues values) {
        this.values = values;
    }

    /** The names that {@link #parse} takes: those of the settings of a channel or a group. */
    public static List<String> names() {
        return VALID.stream().map(setting -> setting.name).toList();
    }

    /**
     * Reads values as the system properties have them, under names such as {@code spinLimit} or {@code spin-limit}.
     *
     * @throws IllegalArgumentException for an unknown name or a bad value, with the valid ones
     */
    public static SmcSettings parse(Map<String, String> texts) {
        SettingValues values = SmcIoHandlerConfig.readProcessSettings();
        for (Map.Entry<String, String> text : texts.entrySet()) {
            Setting<?> setting = SettingSources.find(text.getKey());
            if (setting == null || !VALID.contains(setting)) {
                throw new IllegalArgumentException(SettingSources.noSuchSetting(text.getKey(), VALID));
            }
            values = values.withText(setting, text.getKey(), text.getValue());
        }
        return new SmcSettings(values);
    }

    /** A new configuration with the settings of a group. */
    public SmcIoHandlerConfig handlerConfig() {
        return new SmcIoHandlerConfig(values);
    }

    /** The settings of a channel that were given, for {@code ChannelConfig.setOptions}. */
    public Map<ChannelOption<?>, Object> channelOptions() {
        SocketSettings settings = SocketSettings.of(values);
        Map<ChannelOption<?>, Object> options = new HashMap<>();
        SettingOptions.ALL.forEach((option, entry) -> {
            if (values.given(entry.setting()) != null) {
                options.put(option, entry.getter().apply(settings));
            }
        });
        return options;
    }
}
