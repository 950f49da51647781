package io.nettysmc.agent.emulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DescriptorTableTest {
    private final DescriptorTable<Object> table = new DescriptorTable<>();

    @ParameterizedTest
    @ValueSource(ints = {Integer.MIN_VALUE, -1, 0, 1024, Integer.MAX_VALUE})
    void anyNumberMayBeLookedUp(int fd) {
        assertThat(table.get(fd)).isNull();
    }

    @ParameterizedTest
    @ValueSource(ints = {1023, 1024, 1_000_000})
    void growingKeepsTheEntries(int fd) {
        table.add(0, "low");
        table.add(fd, "high");

        assertThat(table.get(0)).isEqualTo("low");
        assertThat(table.get(fd)).isEqualTo("high");
    }

    @Test
    void aLateRemovalSparesTheNumbersNextEntry() {
        table.add(7, "closed");
        table.remove(7, "closed");
        table.add(7, "next");

        table.remove(7, "closed");

        assertThat(table.get(7)).isEqualTo("next");
    }

    @Test
    void threadsThatAddTogetherGetTheSameEntries() {
        CompletableFuture<List<Object>> other = CompletableFuture.supplyAsync(this::addMany);

        assertThat(addMany()).isEqualTo(other.join()).isEqualTo(addMany());
    }

    private List<Object> addMany() {
        return IntStream.range(0, 100_000)
                .mapToObj(fd -> table.add(fd, new Object()))
                .toList();
    }
}
