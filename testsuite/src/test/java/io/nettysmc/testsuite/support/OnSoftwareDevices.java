package io.nettysmc.testsuite.support;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.condition.EnabledIf;

/** Marks a test that needs the two devices and networks of a single lab guest, which the stand-in has too. */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@EnabledIf(
        value = "io.nettysmc.testsuite.support.StandIn#isInUseOrLabGuest",
        disabledReason = "It needs the devices of the lab or of the stand-in")
public @interface OnSoftwareDevices {}
