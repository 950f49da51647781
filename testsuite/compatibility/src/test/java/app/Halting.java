package app;

/**
 * Halts at once, after an exchange, or once the agent answers, as its argument says, so that the JVM's log shows what
 * was initialised by then. It is also an agent that does nothing, to compare with.
 */
public final class Halting {
    private Halting() {}

    public static void main(String[] args) throws Exception {
        if (args[0].equals("exchange")) {
            SelfEcho.run();
        }
        while (args[0].equals("idle")
                && Thread.getAllStackTraces().keySet().stream()
                        .anyMatch(thread -> thread.getName().equals("smc-agent-start"))) {
            Thread.sleep(10);
        }
        Runtime.getRuntime().halt(0);
    }

    public static void premain(String arguments) {}
}
