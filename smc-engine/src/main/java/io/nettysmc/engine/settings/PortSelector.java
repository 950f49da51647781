package io.nettysmc.engine.settings;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A user's choice of device, and perhaps of its port and GID. {@link #ANY} leaves a number open. */
public record PortSelector(String device, int port, int gidIndex) {
    public static final int ANY = -1;

    private static final Pattern FORM = Pattern.compile("([^:\\s]+)(?::([1-9]\\d{0,2})(?::(\\d{1,5}))?)?");

    /** Reads {@code device[:port[:gidIndex]]}, or throws {@link IllegalArgumentException}. Needs no RDMA. */
    public static PortSelector parse(String text) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches()) {
            throw new IllegalArgumentException("\"" + text + "\" names no RDMA port. Write device[:port[:gidIndex]],"
                    + " with ports counted from 1, such as mlx5_0:1:3");
        }
        return new PortSelector(parts.group(1), numberOrAny(parts.group(2)), numberOrAny(parts.group(3)));
    }

    private static int numberOrAny(@Nullable String digits) {
        return digits == null ? ANY : Integer.parseInt(digits);
    }

    public boolean matches(String deviceName, int portNumber, int index) {
        return device.equals(deviceName)
                && (port == ANY || port == portNumber)
                && (gidIndex == ANY || gidIndex == index);
    }

    @Override
    public String toString() {
        return device + (port == ANY ? "" : ":" + port) + (gidIndex == ANY ? "" : ":" + gidIndex);
    }
}
