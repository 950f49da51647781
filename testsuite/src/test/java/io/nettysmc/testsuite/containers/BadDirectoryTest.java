package io.nettysmc.testsuite.containers;

import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.FallbackReason;
import io.nettysmc.channel.SmcChannelOption;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.testsuite.support.Commands;
import io.nettysmc.testsuite.support.Node;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One end's directory cannot be used. */
class BadDirectoryTest extends TwoContainers {
    /** A container that may mount file systems, in its own mount namespace. */
    private Container root;

    @BeforeAll
    void startRoot() {
        root = network.add(directory, Container.User.ROOT);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            missing   | rmdir $0                                          | does not exist
            file      | rmdir $0; touch $0                                | is no directory
            read-only | mount -t tmpfs -o ro none $0                      | is read-only
            full      | mount -t tmpfs -o nr_inodes=2 none $0; touch $0/x | is full
            long      | true                                              | at most 86 bytes
            """)
    void givesTheCauseAndTcp(String name, String preparation, String words) {
        String bad = directory
                .resolveSibling(name.equals("long") ? name.repeat(25) : name)
                .toString();
        root.peer().run(there -> Commands.run("sh", "-ec", "mkdir $0; " + preparation, bad));
        assertRefused(root, bad, words);
    }

    @Test
    void oneThatIsClosedToTheUser() throws IOException {
        String closed =
                Files.createDirectory(directory.resolveSibling("closed")).toString();
        assertRefused(client, closed, "closed to this user");
    }

    private void assertRefused(Container from, String bad, String words) {
        from.peer().use(() -> Node.smc(new SmcIoHandlerConfig().setSharedDirectory(Path.of(bad))));
        InetSocketAddress address = server.serve();
        from.peer().run(there -> Traffic.untilRefused(there.connect(address), FallbackReason.OUT_OF_RESOURCES, words));
        server.peer().run(Traffic::assertAllExact);
    }

    @Test
    void noneAtAll() {
        client.peer()
                .use(() -> Node.smc(new SmcIoHandlerConfig().setSharedDirectory(null))
                        .option(SmcChannelOption.FABRICS, Set.of(DataPath.SHARED_MEMORY)));
        InetSocketAddress address = server.serve();
        client.peer()
                .run(there ->
                        Traffic.untilRefused(there.connect(address), FallbackReason.NO_FABRIC, "sharedDirectory"));
    }
}
