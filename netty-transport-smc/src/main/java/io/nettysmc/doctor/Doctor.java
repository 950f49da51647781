package io.nettysmc.doctor;

import io.nettysmc.channel.DataPath;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Set;
import java.util.TreeSet;

/** The command line. It needs only the transport's own jars: {@code java -cp ... io.nettysmc.doctor.Doctor --help}. */
public final class Doctor {
    private static final int BAD_USAGE = 64;
    private static final String USAGE = """
            Usage: doctor [--json] [--require FABRIC]... [--peer HOST[:PORT]]
                   doctor --listen [ADDRESS[:PORT]]
            Checks the JVM, native libraries and RDMA ports, and runs an echo over each fabric within this host.
              --json             print the findings as JSON
              --require FABRIC   fail unless this fabric works: shared_memory or rdma; may be repeated
              --peer HOST        then test the path to a doctor that listens there, in under a minute
              --listen           serve one such test, and end; by default on every address, at port 8097
            Exit status: 0 if the required fabrics work (by default, if any does), 1 if not, 64 for bad usage.""";

    private Doctor() {}

    /** Examines this host, prints the findings, and exits. */
    public static void main(String[] args) {
        try {
            System.exit(run(args));
        } catch (InterruptedException e) {
            System.exit(1);
        }
    }

    private static int run(String[] args) throws InterruptedException {
        Arguments arguments;
        try {
            arguments = Arguments.parse(args);
        } catch (IllegalArgumentException e) {
            System.err.println("doctor: " + e.getMessage() + "; see --help");
            return BAD_USAGE;
        }
        if (arguments.help()) {
            System.out.println(USAGE);
            return 0;
        }
        InetSocketAddress listen = arguments.listen();
        return listen != null ? listen(listen) : examine(arguments);
    }

    private static int listen(InetSocketAddress address) throws InterruptedException {
        Report own = Examination.run();
        System.out.println(own.toText());
        try {
            if (own.canRunTransport() && PeerListener.serve(address)) {
                System.out.println("The test has ended. The other host has its report.");
                return 0;
            }
            System.err.println(
                    "doctor: no test was served. It waits " + PeerListener.LIFETIME.toMinutes() + " minutes at most");
        } catch (IOException e) {
            System.err.println("doctor: " + e.getMessage());
        }
        return 1;
    }

    private static int examine(Arguments arguments) throws InterruptedException {
        Report report = Examination.run();
        InetSocketAddress peer = arguments.peer();
        if (peer != null && report.canRunTransport()) {
            report = report.followedBy(PeerTest.run(peer, arguments.required()));
        }
        System.out.println(arguments.json() ? report.toJson() : report.toText());
        Set<DataPath> required = new TreeSet<>(arguments.required());
        required.removeAll(report.fabrics());
        required.forEach(
                fabric -> System.err.println("doctor: " + Report.nameOf(fabric) + " is required, and does not work"));
        return required.isEmpty() && !report.fabrics().isEmpty() ? 0 : 1;
    }
}
