package io.nettysmc.engine.doctor;

import io.nettysmc.engine.monitor.CommandLine;
import io.nettysmc.engine.monitor.CommandLine.BadUsage;
import io.nettysmc.engine.status.StreamPath;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;

/** The command {@code doctor}, which the transport's jar and the agent's both start. */
public final class DoctorCommand {
    private static final int DEFAULT_PORT = 8097;
    private static final Set<String> OPTIONS = Set.of("--json", "--require=", "--peer=", "--listen=");
    private static final String USAGE = """
            Usage: doctor [--json] [--require FABRIC]... [--peer HOST[:PORT]]
                   doctor --listen [ADDRESS[:PORT]]
            Checks the JVM, native libraries and RDMA ports, and runs an echo over each fabric within this host.
              --json             print the findings as JSON
              --require FABRIC   fail unless this fabric works: shared_memory or rdma; may be repeated
              --peer HOST        then test the path to a doctor that listens there, in under a minute
              --listen           serve one such test, and end; by default on every address, at port 8097
            Exit status: 0 if the required fabrics work (by default, if any does) and, from its jar, the agent does;
            1 if not; 64 for bad usage.""";

    /** The channel or the agent. */
    @FunctionalInterface
    public interface FrontEnd {
        /** Loads the engine, adds what it finds of its own needs, and returns whether the engine can run. */
        boolean load(Findings findings) throws InterruptedException;
    }

    private DoctorCommand() {}

    /** Examines this host, prints the findings, and returns the exit status. */
    public static int run(String[] args, FrontEnd frontEnd) {
        return CommandLine.run(
                "doctor",
                USAGE,
                OPTIONS,
                args,
                line -> line.has("--listen") ? listen(line, frontEnd) : examine(line, frontEnd));
    }

    private static boolean listen(CommandLine line, FrontEnd frontEnd)
            throws IOException, InterruptedException, BadUsage {
        if (line.has("--peer") || line.has("--json") || line.has("--require")) {
            throw new BadUsage("--listen takes no other option: the end with --peer reports");
        }
        String text = line.values("--listen").get(0);
        InetSocketAddress address = text.isEmpty() ? new InetSocketAddress(DEFAULT_PORT) : address(text);
        Findings report = new Findings();
        boolean runs = HostChecks.run(report, frontEnd);
        System.out.println(report.toText());
        if (runs && PeerTest.serve(address)) {
            System.out.println("The test has ended. The other host has its report.");
            return true;
        }
        line.complain("no test was served. It waits " + PeerTest.LISTENING.toMinutes() + " minutes at most");
        return false;
    }

    private static boolean examine(CommandLine line, FrontEnd frontEnd) throws InterruptedException, BadUsage {
        InetSocketAddress peer =
                line.has("--peer") ? address(line.values("--peer").get(0)) : null;
        Set<StreamPath> required = EnumSet.noneOf(StreamPath.class);
        for (String name : line.values("--require")) {
            required.add(fabric(name));
        }
        if (peer != null && required.size() > 1) {
            throw new BadUsage("--peer tests one fabric: run it once for each --require");
        }
        Findings report = new Findings();
        if (HostChecks.run(report, frontEnd) && peer != null) {
            PeerTest.run(report, peer, required);
        }
        System.out.println(line.has("--json") ? report.toJson() : report.toText());
        required.removeIf(fabric -> report.fabrics.contains(Findings.nameOf(fabric)));
        required.forEach(fabric -> line.complain(Findings.nameOf(fabric) + " is required, and does not work"));
        return required.isEmpty() && !report.fabrics.isEmpty() && !report.hasFailed("agent");
    }

    private static StreamPath fabric(String name) throws BadUsage {
        return switch (name.toLowerCase(Locale.ROOT).replace('-', '_')) {
            case "shared_memory" -> StreamPath.SHARED_MEMORY;
            case "rdma" -> StreamPath.RDMA;
            default -> throw new BadUsage("--require needs shared_memory or rdma");
        };
    }

    private static InetSocketAddress address(String text) throws BadUsage {
        if (text.isEmpty()) {
            throw new BadUsage("--peer needs a host");
        }
        try {
            URI uri = new URI("//" + text).parseServerAuthority();
            return new InetSocketAddress(uri.getHost(), uri.getPort() < 0 ? DEFAULT_PORT : uri.getPort());
        } catch (URISyntaxException | IllegalArgumentException e) {
            throw new BadUsage(text + " is not HOST or HOST:PORT, with an IPv6 address in brackets");
        }
    }
}
