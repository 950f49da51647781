package io.nettysmc.engine.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetAddress;
import java.net.UnknownHostException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PrefixTest {
    private static boolean contains(String prefix, String address) throws UnknownHostException {
        return Prefix.parse(prefix).contains(InetAddress.getByName(address));
    }

    @Test
    void containsTheAddressesThatShareItsBits() throws UnknownHostException {
        assertThat(contains("10.1.16.0/20", "10.1.31.255")).isTrue();
        assertThat(contains("10.1.16.0/20", "10.1.32.0")).isFalse();
        assertThat(contains("fd00:99::/33", "fd00:99:7fff::1")).isTrue();
        assertThat(contains("fd00:99::/33", "fd00:99:8000::1")).isFalse();
        assertThat(contains("0.0.0.0/0", "192.0.2.1")).isTrue();
        assertThat(contains("0.0.0.0/0", "::1")).isFalse();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "10.0.0.0",
                "10.0.0.0/33",
                "10.0.0.0/-1",
                "host/8",
                "host.example/8",
                "10.1/16",
                "1/8",
                "g::/8",
                "::/129",
                "10.0.0.0/8/8"
            })
    void refusesOtherText(String text) {
        assertThatThrownBy(() -> Prefix.parse(text)).hasMessageContaining("expected: address/length");
    }
}
