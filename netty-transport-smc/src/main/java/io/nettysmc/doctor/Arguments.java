package io.nettysmc.doctor;

import io.nettysmc.channel.DataPath;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The doctor's command line.
 *
 * @param listen where to wait for a test, if that is asked for
 * @param peer the listener to test the path to, likewise
 */
record Arguments(
        boolean help,
        boolean json,
        Set<DataPath> required,
        @Nullable InetSocketAddress listen,
        @Nullable InetSocketAddress peer) {
    private static final int DEFAULT_PORT = 8097;

    /** Throws {@link IllegalArgumentException} with what is wrong. */
    static Arguments parse(String... args) {
        boolean help = false;
        boolean json = false;
        Set<DataPath> required = EnumSet.noneOf(DataPath.class);
        InetSocketAddress listen = null;
        InetSocketAddress peer = null;
        for (int i = 0; i < args.length; i++) {
            String option = args[i];
            boolean takesValue = option.equals("--require") || option.equals("--listen") || option.equals("--peer");
            String value = takesValue && i + 1 < args.length && !args[i + 1].startsWith("-") ? args[++i].strip() : "";
            switch (option) {
                case "-h", "--help" -> help = true;
                case "--json" -> json = true;
                case "--require" -> required.add(fabric(value));
                case "--listen" -> listen = value.isEmpty() ? new InetSocketAddress(DEFAULT_PORT) : address(value);
                case "--peer" -> peer = address(value);
                default -> throw new IllegalArgumentException("there is no option " + option);
            }
        }
        if (listen != null && (peer != null || json || !required.isEmpty())) {
            throw new IllegalArgumentException("--listen takes no other option: the end with --peer reports");
        }
        return new Arguments(help, json, required, listen, peer);
    }

    private static DataPath fabric(String name) {
        return switch (name.toLowerCase(Locale.ROOT).replace('-', '_')) {
            case "shared_memory" -> DataPath.SHARED_MEMORY;
            case "rdma" -> DataPath.RDMA;
            default -> throw new IllegalArgumentException("--require needs shared_memory or rdma");
        };
    }

    private static InetSocketAddress address(String text) {
        if (text.isEmpty()) {
            throw new IllegalArgumentException("--peer needs a host");
        }
        try {
            URI uri = new URI("//" + text).parseServerAuthority();
            return new InetSocketAddress(uri.getHost(), uri.getPort() < 0 ? DEFAULT_PORT : uri.getPort());
        } catch (URISyntaxException | IllegalArgumentException e) {
            throw new IllegalArgumentException(text + " is not HOST or HOST:PORT, with an IPv6 address in brackets", e);
        }
    }
}
