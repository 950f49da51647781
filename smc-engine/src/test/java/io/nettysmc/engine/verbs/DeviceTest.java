package io.nettysmc.engine.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nettysmc.engine.settings.PortSelector;
import io.nettysmc.testsupport.OpenFiles;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Tag("rdma")
@Timeout(60)
class DeviceTest {
    @Test
    @Tag("kernel")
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
        assertThatThrownBy(() -> Device.acquire("absent0"))
                .hasMessageContainingAll("absent0", End.port(Inet4Address.class).device());
    }

    @Test
    void lowersWhatTheDeviceCannotGrant() throws IOException {
        try (End end = new End(End.port(Inet4Address.class), End.RECEIVES, 1 << 20)) {
            assertThat(end.pair.capacity.inlineBytes()).isBetween(1, 1 << 19);
            assertThat(end.pair.capacity.sendDepth()).isGreaterThanOrEqualTo(16);
            assertThat(end.pair.slots()).hasSize(end.layout.slots());
        }
    }

    /** It needs Soft-RoCE, which frees a receive's place before its completion has been polled. */
    @Test
    @Tag("kernel")
    void reportsAnOverrunQueueToItsOwnEndpointOnly() throws Exception {
        BlockingQueue<String> others = new LinkedBlockingQueue<>();
        try (End sender = new End(End.port(Inet4Address.class));
                End bystander = new End(sender.port);
                End neverPolled = new End(sender.port, 1, QueuePair.INLINE_BYTES)) {
            BlockingQueue<String> failures = new LinkedBlockingQueue<>();
            neverPolled.pair.onFailure(failures::add);
            bystander.pair.onFailure(others::add);
            End.connect(sender, neverPolled);
            for (int room = Native.cqSize(neverPolled.queue.id()); room > -2; room--) {
                neverPolled.pair.postReceives(0);
                sender.slot.send(1, room, Post.SIGNALLED);
                if (room > 0) {
                    sender.await(1);
                    assertThat(failures).isEmpty();
                }
            }
            assertThat(failures.take()).isEqualTo(sender.port.device() + " reported CQ_ERROR");
        }
        // The queue is closed first, which waits until every listener has had the event.
        assertThat(others).isEmpty();
    }

    @Test
    void registersOnAnotherThread() throws Exception {
        try (End end = new End(End.port(Inet4Address.class))) {
            FutureTask<Region> task =
                    new FutureTask<>(() -> end.pair.register(end.ring.memory(), Region.Access.REMOTE_WRITE));
            new Thread(task).start();
            try (Region region = task.get()) {
                assertThat(region.address()).isEqualTo(end.ring.address());
                assertThat(region.rkey()).isNotEqualTo(end.ring.rkey());
            }
        }
    }

    @Test
    void closesItsRegionsTooAndLeavesNoDescriptor() throws IOException {
        End end = new End(End.port(Inet4Address.class));
        assertThat(verbsDescriptors()).isPositive();
        end.close();
        end.close();
        end.ring.close();
        assertThat(verbsDescriptors()).isZero();

        assertThatThrownBy(() -> end.slot.probe(0)).isInstanceOf(IOException.class);
        assertThatThrownBy(() -> end.pair.postReceives(0)).isInstanceOf(IOException.class);
        assertThatThrownBy(end.pair::toError).isInstanceOf(IOException.class);
        assertThatThrownBy(end.queue::poll).isInstanceOf(IOException.class);
        assertThatThrownBy(() -> end.queue.arm(false)).isInstanceOf(IOException.class);
        assertThatThrownBy(end.queue.events()::next).isInstanceOf(IOException.class);
        assertThatThrownBy(() -> end.pair.register(end.memory, Region.Access.LOCAL))
                .isInstanceOf(IOException.class);
    }

    private static long verbsDescriptors() throws IOException {
        return OpenFiles.countMatching(".*infiniband.*");
    }
}
