package io.nettysmc.testsuite.conformance;

import java.lang.reflect.Method;
import java.time.Duration;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;

/** In a lab guest, which is emulated, replaces the suite's {@code @Timeout}s with one long limit. */
final class LabTimeouts implements BeforeAllCallback, AfterAllCallback, InvocationInterceptor {
    static final boolean IN_LAB = System.getenv("LAB_ROLE") != null;
    static final Duration LIMIT = Duration.ofMinutes(5);

    private static final String MODE = "junit.jupiter.execution.timeout.mode";

    @Override
    public void beforeAll(ExtensionContext context) {
        if (IN_LAB) {
            System.setProperty(MODE, "disabled");
        }
    }

    @Override
    public void afterAll(ExtensionContext context) {
        if (IN_LAB) {
            System.clearProperty(MODE);
        }
    }

    @Override
    public void interceptTestMethod(
            Invocation<Void> invocation, ReflectiveInvocationContext<Method> method, ExtensionContext context)
            throws Throwable {
        if (IN_LAB) {
            Assertions.assertTimeoutPreemptively(LIMIT, invocation::proceed);
        } else {
            invocation.proceed();
        }
    }

    @Override
    public void interceptTestTemplateMethod(
            Invocation<Void> invocation, ReflectiveInvocationContext<Method> method, ExtensionContext context)
            throws Throwable {
        interceptTestMethod(invocation, method, context);
    }
}
