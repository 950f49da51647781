package io.nettysmc.engine.settings;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A value for each setting: the last that was given, or else the default. It never changes. */
public final class SettingValues {
    public static final SettingValues DEFAULTS = new SettingValues(Map.of());

    private final Map<Setting<?>, Object> given;

    private SettingValues(Map<Setting<?>, Object> given) {
        this.given = given;
    }

    /** The value of a setting that has a default. */
    public <T> T get(Setting<T> setting) {
        T value = given(setting);
        return value != null ? value : setting.defaultValue();
    }

    /** Null unless a value was given. */
    @SuppressWarnings("unchecked")
    public <T> @Nullable T given(Setting<T> setting) {
        return (T) given.get(setting);
    }

    /** The value as one would write it, or the empty text if there is none. */
    public <T> String show(Setting<T> setting) {
        return given(setting) == null && setting.byDefault == null ? "" : setting.show(get(setting));
    }

    /** Null takes back what was given. Throws {@link IllegalArgumentException} for a value outside the range. */
    public <T> SettingValues with(Setting<T> setting, @Nullable T value) {
        Map<Setting<?>, Object> changed = new HashMap<>(given);
        if (value == null) {
            changed.remove(setting);
        } else {
            changed.put(setting, setting.check(value));
        }
        return new SettingValues(changed);
    }

    /** These values, with the {@link Settings#RULES} of {@code others}. */
    public SettingValues withRulesOf(SettingValues others) {
        Map<Setting<?>, Object> changed = new HashMap<>(given);
        Settings.RULES.forEach(rule -> changed.compute(rule, (same, old) -> others.given(rule)));
        return new SettingValues(changed);
    }

    /** As {@link #with}, from the text under the name {@code origin}. A blank one unsets what may be unset. */
    public <T> SettingValues withText(Setting<T> setting, String origin, String text) {
        return with(setting, text.isBlank() && setting.byDefault == null ? null : setting.parse(origin, text));
    }
}
