package io.nettysmc.testsuite.support;

import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.AfterTestExecutionCallback;
import org.junit.jupiter.api.extension.BeforeTestExecutionCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.support.TypeBasedParameterResolver;

/**
 * Marks a test as the check of some meters: it fails unless each is higher at its end than at its start. Every meter
 * must have such a test. One that causes a count in another process takes the {@link Meters} as a parameter, and
 * {@linkplain Meters#include includes} its peer.
 */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(Causes.Check.class)
public @interface Causes {
    /** The meters, as {@link Meters} names them. */
    String[] value();

    /** Compares the meters after a test with those before it. */
    final class Check extends TypeBasedParameterResolver<Meters>
            implements BeforeTestExecutionCallback, AfterTestExecutionCallback {
        private Meters meters;

        @Override
        public void beforeTestExecution(ExtensionContext context) {
            meters = new Meters();
        }

        @Override
        public Meters resolveParameter(ParameterContext parameter, ExtensionContext context) {
            return meters;
        }

        @Override
        public void afterTestExecution(ExtensionContext context) {
            if (context.getExecutionException().isEmpty()) {
                for (String name : context.getRequiredTestMethod()
                        .getAnnotation(Causes.class)
                        .value()) {
                    eventually(() -> assertThat(meters.grown(name)).as(name).isPositive());
                }
            }
        }
    }
}
