package io.nettysmc.testsuite.containers;

import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.testsuite.support.Namespaces;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** A client and a server that differ in every namespace and in their user, which all tests of a class share. */
@Tag(Namespaces.TAG)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class TwoContainers {
    Path directory;
    Network network;
    Container client;
    Container server;

    @BeforeAll
    void start(@TempDir Path folder) throws Exception {
        Namespaces.assumeAvailable();
        directory = Container.sharedDirectoryIn(folder);
        network = new Network();
        client = network.add(directory, Container.User.ORDINARY);
        server = network.add(directory, Container.User.IN_USER_NAMESPACE);
    }

    @AfterEach
    void leaveNothingInTheDirectory() {
        network.reset();
        eventually(() -> assertThat(directory).isEmptyDirectory());
    }

    @AfterAll
    void stop() {
        if (network != null) {
            network.close();
        }
    }
}
