package io.nettysmc.engine.settings;

import java.net.InetAddress;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A user's choice among the RDMA ports: those that have an address in a subnet, or those of a device or network
 * interface, perhaps narrowed to a port and a GID.
 *
 * @param subnet null if {@code text} is not one
 */
public record PortSelector(String text, @Nullable Prefix subnet) {
    /** How one is written. */
    static final String FORMS = "an interface, a subnet, or device[:port[:gidIndex]] with ports counted from 1, such as"
            + " net1, 10.1.0.0/16 or mlx5_0:1:3";

    /** Reads any of the forms, or throws {@link IllegalArgumentException}. Needs no RDMA. */
    public static PortSelector parse(String text) {
        if (text.strip().matches("[^:/\\s]+(:[1-9]\\d{0,2}(:\\d{1,5})?)?")) {
            return new PortSelector(text.strip().replaceAll(":0+(?=\\d)", ":"), null);
        }
        try {
            Prefix subnet = Prefix.parse(text);
            return new PortSelector(subnet.toString(), subnet);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("\"" + text + "\" names no RDMA port. Write " + FORMS, e);
        }
    }

    public boolean matches(String device, int port, int gidIndex, String interfaceName, InetAddress address) {
        return subnet != null
                ? subnet.contains(address)
                : Stream.of(device, interfaceName)
                        .anyMatch(name -> (name + ':' + port + ':' + gidIndex + ':').startsWith(text + ':'));
    }

    @Override
    public String toString() {
        return text;
    }
}
