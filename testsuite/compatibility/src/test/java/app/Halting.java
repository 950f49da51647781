package app;

/**
 * Halts at once, or after an exchange if its argument says so, so that the JVM's log shows what was initialised by
 * then. It is also an agent that does nothing, to compare with.
 */
public final class Halting {
    private Halting() {}

    public static void main(String[] args) throws Exception {
        if (args[0].equals("exchange")) {
            SelfEcho.run();
        }
        Runtime.getRuntime().halt(0);
    }

    public static void premain(String arguments) {}
}
