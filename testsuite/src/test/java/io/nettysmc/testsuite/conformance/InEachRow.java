package io.nettysmc.testsuite.conformance;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.ClassTemplate;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.extension.ExtendWith;

/** Runs a class nested in {@link NettySuite} once for each {@link Row} in which it would test a channel of ours. */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Nested
@ClassTemplate
@ExtendWith(Matrix.class)
@interface InEachRow {}
