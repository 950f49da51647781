package io.nettysmc.engine.settings;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.nettysmc.engine.status.Log;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The file that {@code settingsFile} names, whose values win over the process's others. Each reading opens it by its
 * name and takes all its text, so that it does not matter how it was changed, nor what its time says. Any thread.
 */
final class SettingsFile {
    private static final int MAX_BYTES = 1 << 20;

    /** A file that is written in place is empty or cut short for a moment, so a change counts only once it lasts. */
    private static final long SETTLE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private static final Refusal OFF = new Refusal(
            Reason.DISABLED, "The setting upgrade is off. Put upgrade=auto in the settings file to allow upgrades.");
    private static final Refusal NEVER_GOOD = new Refusal(
            Reason.DISABLED, "The settings file could not be used since the start. Correct it to allow upgrades.");

    final String path;

    /** The texts of the first reading, which are none if that failed. */
    private volatile Map<Setting<?>, String> atStart = Map.of();

    // This object's lock guards the rest.
    private boolean everRead;
    private @Nullable String settled;

    /** The texts of the last good reading, or null if there has been none. */
    private @Nullable Map<Setting<?>, String> latest;

    SettingsFile(String path) {
        this.path = path;
    }

    /** The values at the start, on top of {@code others}. It does not read the file. */
    SettingValues startValues(SettingValues others) {
        return withoutOff(apply(atStart, others));
    }

    /** Reads the file. If it is bad, its last good state stays in force. */
    synchronized ProcessSettings read(SettingValues others) {
        String problem = null;
        try {
            Map<Setting<?>, String> texts = parse(settledText());
            Limits.of(apply(texts, others));
            latest = texts;
            atStart = everRead ? atStart : texts;
        } catch (IOException | IllegalArgumentException e) {
            problem = Log.describe(e);
        }
        everRead = true;
        SettingValues now = apply(latest == null ? Map.of() : latest, others);
        Policy policy = Policy.of(now);
        if (latest == null || now.get(Settings.UPGRADE) == Mode.OFF) {
            policy = policy.turnedOff(latest == null ? NEVER_GOOD : OFF);
        }
        SettingValues inForce = startValues(others).withRulesOf(now);
        return new ProcessSettings(inForce, policy, problem, differences(inForce, withoutOff(now)));
    }

    /** A connection that is made with the mode OFF could not be turned on later. */
    private static SettingValues withoutOff(SettingValues values) {
        return values.get(Settings.UPGRADE) == Mode.REQUIRED ? values : values.with(Settings.UPGRADE, null);
    }

    private static List<String> differences(SettingValues some, SettingValues others) {
        return Settings.ALL.stream()
                .filter(setting -> !some.show(setting).equals(others.show(setting)))
                .map(setting -> setting.name)
                .toList();
    }

    private static SettingValues apply(Map<Setting<?>, String> texts, SettingValues others) {
        SettingValues values = others;
        for (Map.Entry<Setting<?>, String> text : texts.entrySet()) {
            values = values.withText(text.getKey(), text.getKey().name, text.getValue());
        }
        return values;
    }

    private String settledText() throws IOException {
        String text = readText();
        if (everRead && !text.equals(settled)) {
            LockSupport.parkNanos(SETTLE_NANOS);
            if (!readText().equals(text)) {
                throw new IOException("It is being written.");
            }
            if (text.isBlank() && latest != null && !latest.isEmpty()) {
                throw new IOException(
                        "It has become empty, as after a failed write. For no settings, leave a comment.");
            }
        }
        settled = text;
        return text;
    }

    /** Windows's tools write UTF-16, or UTF-8, with a byte-order mark. */
    private String readText() throws IOException {
        byte[] bytes;
        try (InputStream input = new FileInputStream(path)) {
            bytes = input.readNBytes(MAX_BYTES + 1);
        }
        if (bytes.length > MAX_BYTES) {
            throw new IOException("It is larger than 1 MiB. Is it the right file?");
        }
        boolean wide = bytes.length > 0 && (bytes[0] == (byte) 0xFF || bytes[0] == (byte) 0xFE);
        return new String(bytes, wide ? UTF_16 : UTF_8).replace("\uFEFF", "");
    }

    private static Map<Setting<?>, String> parse(String text) throws IOException {
        Properties properties = new Properties();
        properties.load(new StringReader(text));
        Map<Setting<?>, String> texts = new HashMap<>();
        for (String name : properties.stringPropertyNames()) {
            Setting<?> setting = SettingSources.findWithAnyPrefix(name);
            if (setting == null) {
                throw new IOException(SettingSources.noSuchSetting(name, Settings.ALL));
            }
            if (setting == Settings.SETTINGS_FILE) {
                throw new IOException("A settings file cannot name another. Remove " + name + '.');
            }
            if (texts.put(setting, properties.getProperty(name)) != null) {
                throw new IOException(setting + " is given under two spellings. Remove one.");
            }
        }
        return texts;
    }
}
