package io.nettysmc.testsuite.conformance;

import static org.junit.jupiter.api.Assertions.assertAll;

import io.nettysmc.channel.DataPath;
import io.nettysmc.testsuite.conformance.Results.Outcome;
import io.nettysmc.testsuite.conformance.Results.Result;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.extension.AfterClassTemplateInvocationCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;
import org.junit.jupiter.api.extension.TestWatcher;
import org.opentest4j.TestAbortedException;

/** Runs one class in one row: gives each test a harness, checks its path, and records its outcome. */
final class RowRun
        implements ExecutionCondition,
                BeforeEachCallback,
                AfterEachCallback,
                TestExecutionExceptionHandler,
                TestWatcher,
                AfterClassTemplateInvocationCallback {
    private final Row row;
    private final List<Result> results = new ArrayList<>();
    private Loops loops;

    // These belong to the current test.
    private Harness harness;
    private List<Witness> active = List.of();
    private long start;

    RowRun(Row row) {
        this.row = row;
    }

    private static String method(ExtensionContext context) {
        return context.getRequiredTestClass().getSimpleName()
                + '.'
                + context.getRequiredTestMethod().getName();
    }

    @Override
    public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
        return context.getTestMethod()
                .flatMap(present -> Exclusions.reason(method(context), row))
                .map(ConditionEvaluationResult::disabled)
                .orElse(ConditionEvaluationResult.enabled("not excluded"));
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        start = System.nanoTime();
        if (Matrix.usesSockets(context.getRequiredTestClass())) {
            loops = loops != null ? loops : Loops.of(row);
            harness = new Harness(row, loops);
            context.getRequiredTestInstances().findInstance(NettySuite.class).orElseThrow().harness = harness;
        }
    }

    @Override
    public void handleTestExecutionException(ExtensionContext context, Throwable cause) throws Throwable {
        if (cause instanceof TestAbortedException) {
            throw new AssertionError("The test skipped itself", cause);
        }
        throw cause;
    }

    @Override
    public void afterEach(ExtensionContext context) throws InterruptedException {
        if (harness == null) {
            return;
        }
        Harness used = harness;
        harness = null;
        Optional<Throwable> failure = context.getExecutionException();
        failure.ifPresent(cause -> cause.addSuppressed(new AssertionError(row + ": " + used.witnesses())));
        used.closeChannels();
        active = PathCheck.active(used.witnesses());
        if (failure.isEmpty()) {
            assertAll(row.name(), () -> PathCheck.verify(row, method(context), used));
        }
    }

    @Override
    public void testSuccessful(ExtensionContext context) {
        recordRun(context, Outcome.PASSED);
    }

    @Override
    public void testFailed(ExtensionContext context, Throwable cause) {
        recordRun(context, Outcome.FAILED);
    }

    @Override
    public void testAborted(ExtensionContext context, Throwable cause) {
        recordRun(context, Outcome.SKIPPED);
    }

    @Override
    public void testDisabled(ExtensionContext context, Optional<String> reason) {
        boolean excluded = Exclusions.reason(method(context), row).isPresent();
        results.add(new Result(method(context), excluded ? Outcome.EXCLUDED : Outcome.SKIPPED, 0, 0, 0));
    }

    private void recordRun(ExtensionContext context, Outcome outcome) {
        long upgraded =
                active.stream().filter(each -> each.bestPath != DataPath.TCP).count();
        long millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
        results.add(new Result(method(context), outcome, active.size(), upgraded, millis));
        active = List.of();
    }

    @Override
    public void afterClassTemplateInvocation(ExtensionContext context) throws IOException, InterruptedException {
        Results.write(row, context.getRequiredTestClass(), results);
        if (loops != null) {
            loops.shutDown();
        }
    }
}
