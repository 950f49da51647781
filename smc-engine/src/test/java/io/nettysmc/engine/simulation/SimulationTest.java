package io.nettysmc.engine.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.engine.simulation.Scenario.Kind;
import io.nettysmc.engine.status.Counter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * {@code -Dsimulation.seeds=N} runs more seeds.
 * {@code -Dsimulation.seed=N} replays one, and prints its steps if it fails.
 */
class SimulationTest {
    private static final int SEEDS =
            Integer.getInteger("simulation.seeds", Boolean.getBoolean("smc.full") ? 50_000 : 2_500);
    private static final Long ONLY_SEED = Long.getLong("simulation.seed");

    static Stream<Arguments> settings() {
        return Stream.of(Kind.values()).flatMap(kind -> Stream.of(Arguments.of(kind, false), Arguments.of(kind, true)));
    }

    @ParameterizedTest(name = "{0}, rings only: {1}")
    @MethodSource("settings")
    void twoConnectionsKeepThePromisesOfTcp(Kind kind, boolean ringsOnly) throws IOException {
        if (ONLY_SEED != null) {
            replay(kind, ringsOnly);
            return;
        }
        Map<String, List<Long>> seedsByFailure = new TreeMap<>();
        Map<Counter, Integer> runsThatCounted = new EnumMap<>(Counter.class);
        int runsThatPassed = 0;
        for (long seed = 0; seed < SEEDS; seed++) {
            Scenario scenario = new Scenario(seed, kind, ringsOnly, null);
            try {
                scenario.run();
            } catch (AssertionError e) {
                List<Long> seeds = seedsByFailure.computeIfAbsent(e.getMessage(), failure -> new ArrayList<>());
                if (seeds.size() < 5) {
                    seeds.add(seed);
                }
            }
            runsThatPassed += scenario.hosts().stream().anyMatch(host -> host.passing.returnedToPlain) ? 1 : 0;
            for (Counter counter : Counter.values()) {
                boolean counted = scenario.hosts().stream()
                        .anyMatch(host -> host.machine.loop.counters().get(counter) > 0);
                runsThatCounted.merge(counter, counted ? 1 : 0, Integer::sum);
            }
        }

        assertThat(seedsByFailure).as("failures, each with its first seeds").isEmpty();
        if (kind.isReal() && !ringsOnly) {
            assertThat(runsThatPassed).as("runs that returned to plain TCP").isGreaterThan(SEEDS / 20);
        }
        for (Counter counter : pathsToCover(kind, ringsOnly)) {
            assertThat(runsThatCounted.get(counter)).as("runs with %s", counter).isGreaterThan(SEEDS / 50);
        }
    }

    private static List<Counter> pathsToCover(Kind kind, boolean ringsOnly) {
        List<Counter> counters = new ArrayList<>(List.of(Counter.WINDOW_UPDATES, Counter.PEER_WINDOW_FULL));
        counters.add(kind.isDirect() ? Counter.SHARED_MEMORY_BYTES_RECEIVED : Counter.RDMA_BYTES_RECEIVED);
        if (kind == Kind.RDMA) {
            counters.addAll(List.of(Counter.FAILOVERS, Counter.LINK_FAILURES, Counter.SLOT_WAITS));
        }
        if (kind.isReal()) {
            counters.addAll(List.of(Counter.UPGRADES, Counter.RETURNS_TO_TCP));
        }
        if (!kind.isDirect()) {
            counters.addAll(List.of(Counter.AUTOCORKED_FLUSHES, Counter.SNDBUF_FULL, Counter.REPLAYED_BYTES));
        }
        if (!ringsOnly) {
            counters.add(Counter.DETOURS);
        }
        return counters;
    }

    private static void replay(Kind kind, boolean ringsOnly) throws IOException {
        List<String> trace = new ArrayList<>();
        try {
            new Scenario(ONLY_SEED, kind, ringsOnly, trace).run();
        } catch (AssertionError e) {
            trace.forEach(System.out::println);
            throw e;
        }
    }
}
