package app;

import io.nettysmc.channel.Smc;
import io.nettysmc.channel.SmcServerSocketChannel;
import io.nettysmc.channel.SmcSocketChannel;

/** Reports what an application is told when it asks for the transport, and when it uses it without asking. */
final class Availability {
    private Availability() {}

    public static void main(String[] args) {
        // Each is constructed twice, since a failed class initialiser would give its cause only once.
        for (String attempt : new String[] {"first", "second"}) {
            System.out.println(attempt + "Socket=" + outcome(() -> new SmcSocketChannel()));
            System.out.println(attempt + "Listener=" + outcome(() -> new SmcServerSocketChannel()));
        }
        System.out.println("available=" + Smc.isAvailable());
        if (!Smc.isAvailable()) {
            System.out.println("cause=" + Smc.unavailabilityCause().getMessage());
        }
    }

    private static String outcome(Runnable constructor) {
        try {
            constructor.run();
            return "constructed";
        } catch (LinkageError | RuntimeException e) {
            return e.toString();
        }
    }
}
