package io.nettysmc.testsupport;

import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.platform.launcher.LauncherSession;
import org.junit.platform.launcher.LauncherSessionListener;

/**
 * Looks for leaks after each test class. Every JUnit launcher loads it as a session listener, in which role it makes
 * Jupiter load it as an extension too: a listener cannot fail a test.
 */
public final class LeakCheck implements LauncherSessionListener, AfterAllCallback {
    @Override
    public void launcherSessionOpened(LauncherSession session) {
        // Not in junit-platform.properties, which another file of that name on the class path would silently hide.
        System.setProperty("junit.jupiter.extensions.autodetection.enabled", "true");
        System.setProperty("junit.jupiter.extensions.autodetection.include", LeakCheck.class.getName());
        Leaks.watch();
    }

    @Override
    public void afterAll(ExtensionContext context) throws InterruptedException {
        Leaks.assertNone();
    }
}
