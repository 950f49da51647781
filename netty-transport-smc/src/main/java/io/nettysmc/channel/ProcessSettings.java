package io.nettysmc.channel;

import io.nettysmc.engine.settings.SettingSources;
import io.nettysmc.engine.settings.SettingValues;

/** The settings of the process, for a group. A misspelt name is only logged, since it must not stop a program. */
final class ProcessSettings {
    private ProcessSettings() {}

    static SettingValues read() {
        String misspelling = SettingSources.misspelling();
        if (misspelling != null) {
            NettyLog.warnOnce(misspelling);
        }
        SettingSources.rememberSpellings();
        return SettingSources.read();
    }
}
