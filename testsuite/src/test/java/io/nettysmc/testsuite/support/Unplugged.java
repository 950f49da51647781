package io.nettysmc.testsuite.support;

import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;

/** Takes the carrier from the second port of a single lab guest, until closed. Its addresses stay. */
public final class Unplugged implements AutoCloseable {
    public static final String ADDRESS = "10.99.1.1";

    public Unplugged() {
        setCarrier(false);
    }

    @Override
    public void close() {
        setCarrier(true);
    }

    private static void setCarrier(boolean on) {
        assertThat(System.getenv("LAB_ROLE")).as("the role in the lab").isEqualTo("single");
        Commands.run("ip", "link", "set", "eth1", "carrier", on ? "on" : "off");
        eventually(() -> assertThat(Path.of("/sys/class/infiniband/rxe1/ports/1/state"))
                .content()
                .contains(on ? "ACTIVE" : "DOWN"));
    }
}
