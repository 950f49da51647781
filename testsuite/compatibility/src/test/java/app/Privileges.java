package app;

import java.util.stream.Stream;

/** Prints what the class path may do, once the agent has loaded its native library. */
final class Privileges {
    private Privileges() {}

    public static void main(String[] args) throws Exception {
        SelfEcho.run();
        Module own = Privileges.class.getModule();
        System.out.println("native="
                + (Runtime.version().feature() >= 22
                        && (Boolean)
                                Module.class.getMethod("isNativeAccessEnabled").invoke(own)));
        System.out.println("internals="
                + Stream.of("sun.nio.ch", "sun.net", "jdk.internal.access")
                        .anyMatch(name -> Object.class.getModule().isExported(name, own)));
    }
}
