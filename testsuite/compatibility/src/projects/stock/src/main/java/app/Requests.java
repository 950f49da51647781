package app;

import java.util.Arrays;
import java.util.Random;

/** What each stock client does. */
final class Requests {
    /** Has the server echo the bytes. */
    interface Exchange {
        byte[] echo(byte[] request) throws Exception;
    }

    private Requests() {}

    /** Sends 8 MiB in all, reports, and exits. */
    static void send(Exchange exchange) throws Exception {
        Random random = new Random(1);
        boolean exact = true;
        for (int i = 0; i < 1024; i++) {
            byte[] request = new byte[8192];
            random.nextBytes(request);
            exact &= Arrays.equals(exchange.echo(request), request);
        }
        System.out.println("exact=" + exact);
        System.exit(0);
    }
}
