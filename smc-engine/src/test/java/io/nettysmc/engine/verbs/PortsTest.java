package io.nettysmc.engine.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.nettysmc.engine.Addresses;
import io.nettysmc.engine.settings.PortSelector;
import io.nettysmc.engine.settings.Prefix;
import io.nettysmc.engine.settings.RdmaSettings;
import io.nettysmc.engine.settings.SettingValues;
import io.nettysmc.engine.wire.InfiniBandAddress;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PortsTest {
    private static final Port LINK_LOCAL = port("a", 1, 0, "fe80::1", true);
    private static final Port IPV4 = port("a", 1, 1, "10.0.0.1", true);
    private static final Port SECOND_IPV4 = port("a", 1, 2, "10.0.0.2", true);
    private static final Port IPV6 = port("a", 1, 3, "fd00::1", true);
    private static final Port DOWN = port("b", 2, 1, "10.0.0.1", false);
    private static final Ports PORTS = new Ports(List.of(DOWN, LINK_LOCAL, IPV4, SECOND_IPV4, IPV6), List.of());

    private static Port port(String device, int number, int gidIndex, String gid, boolean active) {
        Prefix subnet = new Prefix(Addresses.of(gid), 24);
        return new Port(device, number, gidIndex, 0, subnet.network(), 1, "eth0", subnet, 5, active);
    }

    private static Port select(String selector, String local) {
        return PORTS.select(PortSelector.parse(selector), Addresses.of(local));
    }

    @Test
    void findsTheActivePortOfAnAddressInAnyForm() {
        assertThat(PORTS.forAddress(Addresses.of("10.0.0.1"))).isEqualTo(IPV4);
        assertThat(PORTS.forAddress(Addresses.of("::ffff:10.0.0.2"))).isEqualTo(SECOND_IPV4);
        assertThat(PORTS.forAddress(Addresses.of("fd00::1"))).isEqualTo(IPV6);
        assertThat(PORTS.forAddress(Addresses.of("10.0.0.3"))).isNull();
    }

    @Test
    void selectorLeavesTheRestToTheLocalAddress() {
        assertThat(select("a", "10.0.0.2")).isEqualTo(SECOND_IPV4);
        assertThat(select("a", "192.168.0.1")).isEqualTo(IPV4);
        assertThat(select("a:1", "fd11::1")).isEqualTo(IPV6);
        assertThat(select("a:1:0", "10.0.0.1")).isEqualTo(LINK_LOCAL);
        assertThat(select("b", "10.0.0.1")).isEqualTo(DOWN);
        assertThat(select("b:1", "10.0.0.1")).isNull();
    }

    @Test
    void aSelectorMayNameAnInterfaceOrASubnet() {
        assertThat(select(" eth0 ", "10.0.0.2")).isEqualTo(SECOND_IPV4);
        assertThat(select("eth1", "10.0.0.2")).isNull();
        assertThat(select("10.0.0.2/31", "192.168.0.1")).isEqualTo(SECOND_IPV4);
        assertThat(select("fd00::/48", "10.0.0.1")).isEqualTo(IPV6);
        assertThat(select("10.1.0.0/16", "10.0.0.1")).isNull();
    }

    @Test
    void aSecondLinkTakesAnotherActivePortOfTheSameFamily() {
        Port sameDevice = port("a", 2, 1, "10.0.1.1", true);
        Port otherDevice = port("c", 1, 1, "10.0.2.1", true);
        Ports ports = new Ports(List.of(DOWN, LINK_LOCAL, IPV4, SECOND_IPV4, IPV6, sameDevice, otherDevice), List.of());
        assertThat(ports.besides(IPV4, null)).containsExactly(otherDevice, sameDevice);
        assertThat(ports.besides(IPV4, PortSelector.parse("a"))).containsExactly(sameDevice);
        assertThat(ports.besides(IPV4, PortSelector.parse("a:1"))).isEmpty();
        assertThat(ports.besides(port("c", 1, 2, "fd01::1", true), null)).containsExactly(IPV6);
    }

    @Test
    void noLinkJoinsRoceAndInfiniBandWhateverTheirAddresses() {
        RdmaSettings settings = RdmaSettings.of(SettingValues.DEFAULTS);
        long mac = new InfiniBandAddress(0xBEEF, 0xFFFF, true).toMac();
        Port infiniBand = new Port("c", 1, 0, 0, LINK_LOCAL.gid(), mac, "ib0", IPV4.subnet(), 5, true);

        assertThat(infiniBand.infiniBand()).isEqualTo(new InfiniBandAddress(0xBEEF, 0xFFFF, true));
        assertThat(infiniBand.obstacleTo(infiniBand.gid(), mac, settings)).isNull();
        assertThat(infiniBand.obstacleTo(LINK_LOCAL.gid(), LINK_LOCAL.mac(), settings))
                .contains("is on RoCE");
        assertThat(LINK_LOCAL.obstacleTo(infiniBand.gid(), mac, settings)).contains("is on InfiniBand");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                ":1",
                "a:",
                "a:0",
                "a:x",
                "a::1",
                "a:1:-1",
                "a:1:2:3",
                "a:99999999999",
                "a b",
                "10.0.0.0/33",
                "net1/24"
            })
    void refusesABadSelector(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> PortSelector.parse(text))
                .withMessageContaining("device[:port[:gidIndex]]");
    }
}
