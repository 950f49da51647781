package io.nettysmc.engine.settings;

import java.net.InetAddress;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A user's choice among the RDMA ports. */
public sealed interface PortSelector {
    /** How one is written. */
    String FORMS = "an interface, a subnet, or device[:port[:gidIndex]] with ports counted from 1, such as net1,"
            + " 10.1.0.0/16 or mlx5_0:1:3";

    /** Reads any of the forms, or throws {@link IllegalArgumentException}. Needs no RDMA. */
    static PortSelector parse(String text) {
        try {
            return text.contains("/") ? new BySubnet(Prefix.parse(text)) : ByName.parse(text.strip());
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("\"" + text + "\" names no RDMA port. Write " + FORMS, e);
        }
    }

    boolean matches(String device, int port, int gidIndex, String interfaceName, InetAddress gid);

    /** The ports that have an address there. */
    record BySubnet(Prefix subnet) implements PortSelector {
        @Override
        public boolean matches(String device, int port, int gidIndex, String interfaceName, InetAddress gid) {
            return subnet.contains(gid);
        }

        @Override
        public String toString() {
            return subnet.toString();
        }
    }

    /** A device or its network interface, and perhaps its port and GID. */
    record ByName(String name, int wantedPort, int wantedGidIndex) implements PortSelector {
        private static final int ANY = -1;
        private static final Pattern FORM = Pattern.compile("([^:\\s]+)(?::([1-9]\\d{0,2})(?::(\\d{1,5}))?)?");

        private static ByName parse(String text) {
            Matcher parts = FORM.matcher(text);
            if (!parts.matches()) {
                throw new IllegalArgumentException(text);
            }
            return new ByName(parts.group(1), numberOrAny(parts, 2), numberOrAny(parts, 3));
        }

        private static int numberOrAny(Matcher parts, int group) {
            return parts.group(group) == null ? ANY : Integer.parseInt(parts.group(group));
        }

        @Override
        public boolean matches(String device, int port, int gidIndex, String interfaceName, InetAddress gid) {
            return (name.equals(device) || name.equals(interfaceName))
                    && (wantedPort == ANY || wantedPort == port)
                    && (wantedGidIndex == ANY || wantedGidIndex == gidIndex);
        }

        @Override
        public String toString() {
            return name
                    + (wantedPort == ANY ? "" : ":" + wantedPort)
                    + (wantedGidIndex == ANY ? "" : ":" + wantedGidIndex);
        }
    }
}
