package io.nettysmc.engine.settings;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a process's settings say at one moment.
 *
 * @param values those in force. With a settings file, an {@code upgrade} of OFF is in the policy instead
 * @param problem why the settings file is not in force as it stands, or null
 * @param awaitingRestart the settings that the file has changed, and that are read only at a start
 */
public record ProcessSettings(
        SettingValues values, Policy policy, @Nullable String problem, List<String> awaitingRestart) {
    public static final ProcessSettings DEFAULTS = withoutFile(SettingValues.DEFAULTS);

    static ProcessSettings withoutFile(SettingValues values) {
        return new ProcessSettings(values, Policy.of(values), null, List.of());
    }

    /** The path of the settings file, or null. */
    public @Nullable String file() {
        return values.given(Settings.SETTINGS_FILE);
    }
}
