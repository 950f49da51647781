package io.nettysmc.testsuite.containers;

import static io.nettysmc.testsuite.support.Waiting.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.testsuite.support.Commands;
import java.net.InetSocketAddress;
import java.util.stream.Stream;

/** The kernel's view of the keep-alive timer of a container's connection to an address. */
final class Probes {
    private Probes() {}

    static String output(Namespace namespace, String command) {
        Stream<String> words = Stream.concat(namespace.launcher().stream(), Stream.of("sh", "-ec", command));
        return new String(Commands.run(words.toArray(String[]::new)), UTF_8);
    }

    private static String socketsTo(Container container, InetSocketAddress address) {
        return output(container.namespace, "ss -Htno state established dport = :" + address.getPort());
    }

    /** The next probe is due within half a minute. While data is unacknowledged, another timer shows instead. */
    static void assertOn(Container container, InetSocketAddress address) {
        eventually(() -> assertThat(socketsTo(container, address))
                .containsPattern("timer:\\(keepalive,([\\d.]+ms|[12]?\\dsec)"));
    }

    static void assertOff(Container container, InetSocketAddress address) {
        eventually(() -> assertThat(socketsTo(container, address)).isNotBlank().doesNotContain("timer"));
    }
}
