package app;

import java.util.List;

/**
 * Exits with status 7 from an interrupted thread, and uses a connection in a shutdown hook. As the JVM's last act, it
 * prints the agent's threads that are in a system call, for which the JVM would wait.
 */
final class Exiting {
    private static final int LAST_SLOT = 9;

    private Exiting() {}

    public static void main(String[] args) throws Exception {
        Class.forName("jdk.internal.access.JavaLangAccess")
                .getMethod("registerShutdownHook", int.class, boolean.class, Runnable.class)
                .invoke(
                        Class.forName("jdk.internal.access.SharedSecrets")
                                .getMethod("getJavaLangAccess")
                                .invoke(null),
                        LAST_SLOT,
                        false,
                        (Runnable) Exiting::printThreads);
        SelfEcho echo = new SelfEcho();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            try {
                echo.exchange();
            } catch (Exception e) {
                throw new AssertionError(e);
            }
        }));
        Thread.currentThread().interrupt();
        System.exit(7);
    }

    private static void printThreads() {
        List<String> inSystemCall = Thread.getAllStackTraces().entrySet().stream()
                .filter(each -> each.getKey().getName().startsWith("smc-") && each.getValue().length > 0)
                .filter(each -> each.getValue()[0].getClassName().endsWith(".Syscalls"))
                .filter(each -> each.getValue()[0].getMethodName().equals("poll"))
                .map(each -> each.getKey().getName())
                .toList();
        System.out.println("inSystemCall=" + inSystemCall);
    }
}
