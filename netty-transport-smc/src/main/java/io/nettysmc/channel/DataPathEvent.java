package io.nettysmc.channel;

import org.jspecify.annotations.Nullable;

/**
 * The user event that follows a change of a channel's {@link DataPath}.
 *
 * @param path the new path
 * @param fallback why, if the new path is TCP
 */
public record DataPathEvent(DataPath path, @Nullable Fallback fallback) {}
