package io.nettysmc.benchmarks.run;

import io.nettysmc.benchmarks.plan.Case;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that was observed of one case. */
public final class Measurement {
    private final Case subject;
    private final List<Sample> samples = new ArrayList<>();
    private final List<Double> warmUpRates = new ArrayList<>();
    private @Nullable String failure;

    Measurement(Case subject) {
        this.subject = subject;
    }

    public Case subject() {
        return subject;
    }

    public List<Sample> samples() {
        return samples;
    }

    /** The operations a second of each round of the latest warm-up. */
    public List<Double> warmUpRates() {
        return warmUpRates;
    }

    /** Why the samples must not be used, if so. */
    public @Nullable String failure() {
        return failure;
    }

    void fail(String reason) {
        failure = reason;
    }
}
