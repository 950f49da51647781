package io.nettysmc.engine.verbs;

import static io.nettysmc.engine.verbs.KeptPorts.LONGEST_NANOS;
import static io.nettysmc.engine.verbs.KeptPorts.SETTLING_NANOS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class KeptPortsTest {
    private boolean failing;

    private final KeptPorts kept = new KeptPorts(() -> {
        if (failing) {
            throw new IOException("no device opens");
        }
        return new Ports(List.of(), List.of());
    });

    @Test
    void aScanIsKeptOnceTheInterfacesHaveSettledButNotForEver() throws IOException {
        Ports early = kept.get("up", 0);
        Ports settled = kept.get("up", SETTLING_NANOS);
        assertThat(settled).isNotSameAs(early);
        assertThat(kept.get("up", SETTLING_NANOS + LONGEST_NANOS - 1)).isSameAs(settled);
        assertThat(kept.get("up", SETTLING_NANOS + LONGEST_NANOS)).isNotSameAs(settled);
    }

    @Test
    void aChangeBringsANewScanEvenIfTheFirstTryFails() throws IOException {
        kept.get("up", 0);
        Ports settled = kept.get("up", SETTLING_NANOS);
        failing = true;
        assertThatIOException().isThrownBy(() -> kept.get("down", SETTLING_NANOS + 1));
        failing = false;
        assertThat(kept.get("down", SETTLING_NANOS + 2)).isNotSameAs(settled);
    }
}
