package io.nettysmc.benchmarks;

import java.io.PrintWriter;
import picocli.CommandLine.Help.Ansi;

/** One workload's line of progress: rewritten on a terminal, and a row of dots in a log. */
final class Progress {
    private static final String ERASE_LINE = "\r\033[K";

    private final boolean terminal = Ansi.AUTO.enabled();
    private final PrintWriter out;
    private final String prefix;

    Progress(PrintWriter out, String prefix) {
        this.out = out;
        this.prefix = prefix;
        out.print(prefix);
    }

    void show(String step) {
        out.print(terminal ? ERASE_LINE + prefix + step : ".");
        out.flush();
    }

    void end() {
        out.print(terminal ? ERASE_LINE : "\n");
        out.flush();
    }
}
