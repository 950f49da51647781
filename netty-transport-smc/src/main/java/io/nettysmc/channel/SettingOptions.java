package io.nettysmc.channel;

import static java.util.Objects.requireNonNullElse;

import io.netty.channel.ChannelOption;
import io.nettysmc.engine.settings.Mode;
import io.nettysmc.engine.settings.Setting;
import io.nettysmc.engine.settings.Settings;
import io.nettysmc.engine.settings.SocketSettings;
import io.nettysmc.engine.status.StreamPath;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Joins each {@link SmcChannelOption} to the engine's setting. */
final class SettingOptions {
    /** The getter and the setter have the option's own type. */
    record Entry(
            Setting<?> setting, Function<SocketSettings, Object> getter, BiConsumer<SocketSettings, Object> setter) {}

    static final Map<ChannelOption<?>, Entry> ALL = Map.of(
            SmcChannelOption.UPGRADE,
            new Entry(
                    Settings.UPGRADE,
                    settings -> UpgradeMode.valueOf(settings.mode.name()),
                    (settings, mode) -> settings.mode = Mode.valueOf(((UpgradeMode) mode).name())),
            SmcChannelOption.FABRICS,
            new Entry(
                    Settings.FABRICS,
                    settings -> requireNonNullElse(settings.fabrics, Set.of(StreamPath.SHARED_MEMORY)).stream()
                            .map(DataPath::of)
                            .collect(Collectors.toUnmodifiableSet()),
                    (settings, paths) -> settings.fabrics = fabrics((Set<?>) paths)),
            SmcChannelOption.UPGRADE_THRESHOLD,
            new Entry(
                    Settings.UPGRADE_THRESHOLD,
                    settings -> settings.upgradeThreshold == SocketSettings.LEARNT
                            ? SocketSettings.DEFAULT_UPGRADE_THRESHOLD
                            : settings.upgradeThreshold,
                    (settings, bytes) -> settings.upgradeThreshold = size(Settings.UPGRADE_THRESHOLD, bytes)),
            SmcChannelOption.MEETING_TIMEOUT_MILLIS,
            new Entry(
                    Settings.MEETING_TIMEOUT_MILLIS,
                    settings -> settings.meetingTimeoutMillis,
                    (settings, millis) ->
                            settings.meetingTimeoutMillis = Settings.MEETING_TIMEOUT_MILLIS.check((Integer) millis)),
            SmcChannelOption.AUTOCORK_SIZE,
            new Entry(
                    Settings.AUTOCORK_SIZE,
                    settings -> settings.autocorkSize,
                    (settings, bytes) -> settings.autocorkSize = size(Settings.AUTOCORK_SIZE, bytes)));

    private SettingOptions() {}

    private static int size(Setting<Long> setting, Object bytes) {
        return setting.check(((Integer) bytes).longValue()).intValue();
    }

    private static Set<StreamPath> fabrics(Set<?> paths) {
        if (paths.isEmpty() || !Set.of(DataPath.SHARED_MEMORY, DataPath.RDMA).containsAll(paths)) {
            throw new IllegalArgumentException(
                    "FABRICS: " + paths + " (expected: SHARED_MEMORY, RDMA or both; for TCP alone set UPGRADE to OFF)");
        }
        return Arrays.stream(StreamPath.values())
                .filter(path -> paths.contains(DataPath.of(path)))
                .collect(Collectors.toUnmodifiableSet());
    }
}
