package io.nettysmc.engine.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nettysmc.engine.linux.Descriptors;
import io.nettysmc.engine.settings.PortSelector;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Tag("rdma")
@Timeout(60)
class DeviceTest {
    @Test
    void findsThePortOfALocalAddress() throws IOException {
        Ports ports = PortScanner.scan();
        for (Port port : List.of(End.port(Inet4Address.class), End.port(Inet6Address.class))) {
            NetworkInterface owner = NetworkInterface.getByInetAddress(port.gid());
            assertThat(port.interfaceName()).isEqualTo(owner.getName());
            assertThat(String.format("%012x", port.mac()))
                    .isEqualTo(HexFormat.of().formatHex(owner.getHardwareAddress()));
            assertThat(128 << port.mtuCode()).isBetween(Math.min(owner.getMTU() / 2 - 100, 4096), owner.getMTU());
            Path sysfs = Path.of("/sys/class/infiniband", port.device(), "ports", "" + port.number());
            assertThat(InetAddress.getByName(Files.readString(sysfs.resolve("gids/" + port.gidIndex()))
                            .strip()))
                    .isEqualTo(port.gid());
            assertThat(ports.forAddress(port.gid())).isEqualTo(port);
            assertThat(ports.select(PortSelector.parse(port.name()), InetAddress.getLoopbackAddress()))
                    .isEqualTo(port);
        }
        assertThat(ports.forAddress(InetAddress.getLoopbackAddress())).isNull();
    }

    @Test
    void namesTheDevicesThatExist() throws IOException {
        assertThatThrownBy(() -> Device.open("absent0"))
                .hasMessageContainingAll("absent0", End.port(Inet4Address.class).device());
    }

    @Test
    void lowersWhatTheDeviceCannotGrant() throws IOException {
        try (End end = new End(End.port(Inet4Address.class));
                QueuePair pair = end.domain.newQueuePair(
                        end.port, end.queue, end.queue, new QueuePair.Capacity(16, 16, 2, 1 << 20))) {
            assertThat(pair.capacity().inlineBytes()).isBetween(1, 1 << 19);
            assertThat(pair.capacity().sendDepth()).isGreaterThanOrEqualTo(16);
            assertThat(pair.capacity().sendSegments()).isGreaterThanOrEqualTo(2);
            assertThat(end.queue.size()).isBetween(64, end.device.limits().completionQueueSize());
        }
    }

    @Test
    void reportsAnOverrunQueueAsAnEvent() throws Exception {
        try (End end = new End(End.port(Inet4Address.class));
                CompletionQueue tiny = end.device.newCompletionQueue(end.channel, 1, 1);
                QueuePair pair = end.domain.newQueuePair(end.port, tiny, tiny, new QueuePair.Capacity(1, 512, 1, 0))) {
            assertThat(end.device.nextEvent()).isNull();
            pair.newReceives(end.messages, 0, 1, tiny.size() + 2, 0).post();
            pair.toError();
            AsyncEvent event;
            while ((event = end.device.nextEvent()) == null) {
                Thread.sleep(1);
            }
            assertThat(event).isEqualTo(new AsyncEvent(AsyncEvent.Type.CQ_ERROR, 0));
        }
    }

    @Test
    void registersOnAnotherThread() throws Exception {
        try (End end = new End(End.port(Inet4Address.class))) {
            FutureTask<MemoryRegion> task =
                    new FutureTask<>(() -> end.domain.register(end.memory, MemoryRegion.Access.REMOTE_WRITE));
            new Thread(task).start();
            try (MemoryRegion region = task.get()) {
                assertThat(region.address()).isEqualTo(end.memory.address());
                assertThat(region.rkey()).isNotEqualTo(end.ring.rkey());
            }
        }
    }

    @Test
    void closesOnlyInOrderAndLeavesNoDescriptor() throws IOException {
        End end = new End(End.port(Inet4Address.class));
        assertThat(verbsDescriptors()).isPositive();
        assertThatThrownBy(end.device::close).hasMessageContaining("still has");
        assertThatThrownBy(end.domain::close).hasMessageContaining("still has");
        assertThatThrownBy(end.queue::close).hasMessageContaining("still has");
        end.close();
        end.close();
        assertThat(verbsDescriptors()).isZero();

        assertThatThrownBy(() -> end.slot.probe(0)).isInstanceOf(IOException.class);
        assertThatThrownBy(end.receives::post).isInstanceOf(IOException.class);
        assertThatThrownBy(end.pair::toError).isInstanceOf(IOException.class);
        assertThatThrownBy(end.queue::poll).isInstanceOf(IOException.class);
        assertThatThrownBy(() -> end.queue.arm(false)).isInstanceOf(IOException.class);
        assertThatThrownBy(end.channel::next).isInstanceOf(IOException.class);
        assertThatThrownBy(end.device::nextEvent).isInstanceOf(IOException.class);
        assertThatThrownBy(end.device::newProtectionDomain).isInstanceOf(IOException.class);
        assertThatThrownBy(() -> end.domain.register(end.memory, MemoryRegion.Access.LOCAL))
                .isInstanceOf(IOException.class);
    }

    private static long verbsDescriptors() throws IOException {
        return Descriptors.count(".*infiniband.*");
    }
}
