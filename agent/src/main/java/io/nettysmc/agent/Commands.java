package io.nettysmc.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.SmcEngine;
import io.nettysmc.engine.doctor.DoctorCommand;
import io.nettysmc.engine.doctor.Findings;
import io.nettysmc.engine.doctor.Findings.Outcome;
import io.nettysmc.engine.monitor.CommandLine;
import io.nettysmc.engine.monitor.StatusCommand;
import io.nettysmc.engine.settings.SettingSources;
import io.nettysmc.engine.status.Log;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Set;

/** What {@code java -jar} does with the agent's jar. */
public final class Commands {
    private static final String USAGE = """
            Usage: java -jar netty-transport-smc-agent.jar COMMAND [OPTION...]
              status [PID]   show a JVM's state and connections, or turn its fabrics --off and --on
              compare PID    measure what the fabrics gain a JVM, on its own traffic
              doctor         tell which fabrics work on this host, and how to cure the others
              script         print smc-switch, a shell script that is the kill switch with no JVM
              --version      print this jar's version and commit
            Each command has --help. Without one, the arguments are those of status.""";

    private static final String LINE_START = "smc-agent: ";

    private Commands() {}

    /** Returns the exit status. */
    public static int run(String jar, String[] args) {
        if (CommandLine.names("doctor", args)) {
            return DoctorCommand.run(CommandLine.afterName(args), findings -> load(jar, findings));
        }
        if (CommandLine.names("script", args)) {
            return CommandLine.run("script", USAGE, Set.of(), CommandLine.afterName(args), line -> printScript());
        }
        if (CommandLine.names("--help", args) || CommandLine.names("-h", args) || CommandLine.names("help", args)) {
            System.out.println(USAGE);
            return 0;
        }
        return StatusCommand.run(args);
    }

    private static boolean printScript() throws IOException {
        try (InputStream script = requireNonNull(Commands.class.getClassLoader().getResourceAsStream("smc-switch"))) {
            script.transferTo(System.out);
        }
        return !System.out.checkError();
    }

    private static boolean load(String jar, Findings findings) throws InterruptedException {
        try {
            // The findings tell all that the log would.
            SmcEngine.load((level, message, cause) -> {});
            findings.add("libraries", Outcome.OK, "The native library has loaded");
            List<String> lines = SettingSources.misspelling() == null
                    ? linesOfAgent(jar)
                    : List.of("everything stays on TCP while a setting is misspelt");
            boolean works = !lines.isEmpty() && lines.stream().noneMatch(line -> line.contains(" on TCP"));
            findings.add("agent", works ? Outcome.OK : Outcome.FAILED, "In a new JVM: " + String.join("; ", lines));
            return true;
        } catch (LinkageError | IOException e) {
            findings.add("libraries", Outcome.FAILED, Log.describe(e));
            return false;
        }
    }

    /** Only a JVM that starts with the agent can show whether its JDK takes the hooks. */
    private static List<String> linesOfAgent(String jar) throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder(
                System.getProperty("java.home") + "/bin/java", "-javaagent:" + jar + "=upgrade=auto", "-version");
        builder.environment().keySet().removeIf(name -> name.matches("(?i).*JAVA(_TOOL)?_OPTIONS|IO_NETTYSMC_.*"));
        Process jvm = builder.redirectErrorStream(true).start();
        String output = new String(jvm.getInputStream().readAllBytes(), UTF_8);
        if (jvm.waitFor() != 0) {
            return List.of("nothing runs, even on TCP: "
                    + String.join(" ", output.lines().toList()));
        }
        return output.lines()
                .filter(line -> line.startsWith(LINE_START))
                .map(line -> line.substring(LINE_START.length()))
                .toList();
    }
}
