package io.nettysmc.doctor;

import io.nettysmc.channel.DataPath;
import java.util.EnumSet;
import java.util.Set;

/** The command line. It needs only the transport's own jars: {@code java -cp ... io.nettysmc.doctor.Doctor --help}. */
public final class Doctor {
    private static final int BAD_USAGE = 64;
    private static final String USAGE = """
            Usage: doctor [--json] [--require FABRIC]...

            Checks the JVM, native libraries and RDMA ports, and runs an echo over each fabric within this host.

              --json             print the findings as JSON
              --require FABRIC   fail unless this fabric works: shared_memory or rdma; may be repeated

            Exit status: 0 if the required fabrics work (by default, if any does), 1 if not, 64 for bad usage.""";

    private Doctor() {}

    /** Examines this host, prints the findings, and exits. */
    public static void main(String[] args) {
        System.exit(run(args));
    }

    private static int run(String[] args) {
        boolean json = false;
        Set<DataPath> required = EnumSet.noneOf(DataPath.class);
        for (int i = 0; i < args.length; i++) {
            switch (args[i]) {
                case "--json" -> json = true;
                case "--require" -> {
                    switch (++i < args.length ? args[i] : "") {
                        case "shared_memory" -> required.add(DataPath.SHARED_MEMORY);
                        case "rdma" -> required.add(DataPath.RDMA);
                        default -> {
                            return badUsage("--require needs shared_memory or rdma");
                        }
                    }
                }
                case "-h", "--help" -> {
                    System.out.println(USAGE);
                    return 0;
                }
                default -> {
                    return badUsage("there is no option " + args[i]);
                }
            }
        }
        Report report = Examination.run();
        System.out.println(json ? report.toJson() : report.toText());
        required.removeAll(report.fabrics());
        required.forEach(
                fabric -> System.err.println("doctor: " + Report.nameOf(fabric) + " is required, and does not work"));
        return required.isEmpty() && !report.fabrics().isEmpty() ? 0 : 1;
    }

    private static int badUsage(String problem) {
        System.err.println("doctor: " + problem + "; see --help");
        return BAD_USAGE;
    }
}
