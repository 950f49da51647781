package io.nettysmc.testsuite.process;

import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.channel.FallbackReason;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.testsuite.support.Causes;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Footprint;
import io.nettysmc.testsuite.support.Meters;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Peer;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A process that runs out of descriptors at any step of an upgrade carries on over TCP. */
class DescriptorShortageTest {
    /** More than an upgrade needs, as the test checks. */
    private static final int PLENTY = 8;

    /** In the peer: what takes up its descriptors. */
    private static final List<InputStream> BALLAST = new ArrayList<>();

    @AutoClose
    private final Peer peer = Peer.start(List.of("prlimit", "--nofile=400"));

    @ParameterizedTest(name = "at the client: {0}")
    @ValueSource(booleans = {true, false})
    @Causes("fallbacks reason=out_of_resources")
    void trafficStaysOnTcpAndNothingLeaks(boolean atClient, Meters meters) {
        peer.run(there -> loadClassesFromFolders());
        Footprint before = peer.get(there -> Footprint.now());
        List<Optional<FallbackReason>> outcomes = new ArrayList<>();

        for (int spare = 0; spare <= PLENTY; spare++) {
            peer.use(() -> Node.smc(new SmcIoHandlerConfig().setLinkIdleTimeout(Duration.ofMillis(100)))
                    .answering());
            try (Node node = Node.smc()) {
                outcomes.add(Optional.ofNullable(transfer(connect(node, atClient), spare)));
            }
            peer.run(there -> {
                there.closeChannels();
                before.awaitRestored();
            });
        }

        assertThat(outcomes)
                .startsWith(Optional.of(FallbackReason.OUT_OF_RESOURCES))
                .endsWith(Optional.empty())
                .containsOnly(Optional.of(FallbackReason.OUT_OF_RESOURCES), Optional.empty());
        meters.include(peer);
    }

    private End connect(Node node, boolean peerIsClient) {
        if (peerIsClient) {
            InetSocketAddress address = node.listen();
            peer.run(there -> there.connect(address));
            return node.accept();
        }
        End end = node.connect(peer.get(Node::listen));
        peer.run(Node::accept);
        return end;
    }

    /** Returns why the peer stayed on TCP, or null. */
    private FallbackReason transfer(End end, int spare) {
        peer.run(there -> {
            // Traffic ends the probes of a silent connection, each of which holds a descriptor for a moment.
            await(there.end().send(1));
            takeAllDescriptorsBut(spare);
        });
        end.send(MIB);
        end.awaitReceived(MIB + 1);
        peer.run(there ->
                eventually(() -> assertThat(there.end().fallbackReason()).isNotEqualTo(FallbackReason.NOT_YET)));
        end.send(MIB);
        end.awaitReceived(2 * MIB + 1);
        return peer.get(there -> {
            release(BALLAST.size());
            return there.end().fallbackReason();
        });
    }

    static void takeAllDescriptorsBut(int spare) throws IOException {
        try {
            while (true) {
                BALLAST.add(new FileInputStream("/dev/null"));
            }
        } catch (IOException full) {
            release(spare);
        }
    }

    static void release(int count) throws IOException {
        for (int i = 0; i < count; i++) {
            BALLAST.remove(BALLAST.size() - 1).close();
        }
    }

    /** Users' classes come from jars, which stay open. A build's come from folders, and take a descriptor to load. */
    static void loadClassesFromFolders() throws IOException, ClassNotFoundException {
        assertThat(ClassLoader.getSystemResource("a vain search opens every jar"))
                .isNull();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
            Path root = Path.of(entry);
            if (!Files.isDirectory(root)) {
                continue;
            }
            try (Stream<Path> files = Files.walk(root)) {
                for (Path file :
                        files.filter(path -> path.toString().endsWith(".class")).toList()) {
                    String name = root.relativize(file)
                            .toString()
                            .replace(".class", "")
                            .replace('/', '.');
                    Class.forName(name, false, DescriptorShortageTest.class.getClassLoader());
                }
            }
        }
    }
}
