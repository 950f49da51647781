package io.nettysmc.testsuite.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.testsuite.support.Commands;
import io.nettysmc.testsupport.FullOnly;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** The cases of its superclass, while a third of the side channel's datagrams are lost and a third repeated. */
@Tag("rdma")
@EnabledIfEnvironmentVariable(named = "LAB_ROLE", matches = ".+", disabledReason = "It spoils the machine's UDP")
@FullOnly
class LossyRdmaTwoProcessTest extends RdmaTwoProcessTest {
    @BeforeAll
    void spoilDatagrams() {
        Commands.run("lab-datagrams", "spoil");
    }

    @AfterAll
    void datagramsWereLost() {
        String lost = new String(Commands.run("lab-datagrams", "restore"), StandardCharsets.US_ASCII);
        assertThat(Integer.parseInt(lost.strip())).isPositive();
    }
}
