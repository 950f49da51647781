package io.nettysmc.engine.monitor;

import io.nettysmc.engine.linux.Linux;
import io.nettysmc.engine.monitor.CommandLine.BadUsage;
import io.nettysmc.engine.status.Log;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The status command, which the transport's jar and the agent's both start. */
public final class StatusCommand {
    private static final String USAGE = """
            Usage: status [PID] [--all | --json] [--watch]
                   status PID --off | --on
            Shows the connections, links, budget and totals of a JVM that has the channel or the agent. Without a PID,
            it shows all such JVMs of this user.
              --all     list every connection, and not only the 20 busiest
              --json    print everything as one line of JSON: an array, with an object for each JVM
              --watch   print it again every second, until interrupted
              --off     return connections to TCP and stop upgrades; those that require a fabric keep it
              --on      allow upgrades again
            Exit status: 0 if all went well, 1 if a JVM was not found, did not answer or could not comply,
            64 for bad usage.""";
    private static final Set<String> OPTIONS =
            Set.of(CommandLine.OPERANDS, "--all", "--json", "--off", "--on", "--watch");
    private static final String CLEAR_SCREEN = "\033[H\033[2J";

    private StatusCommand() {}

    /** Runs it, and returns the exit status. */
    public static int run(String[] args) {
        return CommandLine.run("status", USAGE, OPTIONS, args, StatusCommand::run);
    }

    private static boolean run(CommandLine line) throws IOException, InterruptedException, BadUsage {
        Long pid = pidIn(line);
        Request request = requestIn(line);
        boolean watch = line.has("--watch");
        if (request.setsSwitch() && (pid == null || watch)) {
            throw new BadUsage("--off and --on need a PID, and take no other option");
        }
        Linux.probe();
        boolean succeeded = ask(line, pid, request);
        // A watch ends with its one process, or when nobody reads it.
        while (watch && (succeeded || pid == null) && !System.out.checkError()) {
            TimeUnit.SECONDS.sleep(1);
            succeeded = ask(line, pid, request);
        }
        return succeeded;
    }

    private static @Nullable Long pidIn(CommandLine line) throws BadUsage {
        String operands = String.join(" ", line.values(CommandLine.OPERANDS));
        if (line.has(CommandLine.OPERANDS) && !operands.matches("[1-9]\\d{0,9}")) {
            throw new BadUsage(operands + " is neither an option nor the one PID");
        }
        return operands.isEmpty() ? null : Long.valueOf(operands);
    }

    private static Request requestIn(CommandLine line) throws BadUsage {
        List<Request> given = Arrays.stream(Request.values())
                .filter(request -> line.has("--" + request.name().toLowerCase(Locale.ROOT)))
                .toList();
        if (given.size() > 1) {
            throw new BadUsage("give only one of --all, --json, --off and --on");
        }
        return given.isEmpty() ? Request.TEXT : given.get(0);
    }

    private static boolean ask(CommandLine line, @Nullable Long pid, Request request) throws IOException {
        List<StatusClient> clients = new ArrayList<>(StatusClient.findAll());
        clients.removeIf(client -> pid != null && client.pid() != pid);
        if (clients.isEmpty() && pid != null) {
            line.complain(StatusClient.explainAbsence(pid));
            return false;
        }
        List<String> answers = new ArrayList<>();
        for (StatusClient client : List.copyOf(clients)) {
            try {
                String answer = client.ask(request);
                if (answer.startsWith(Request.FAILED)) {
                    throw new IOException(answer.substring(Request.FAILED.length()));
                }
                answers.add(answer);
            } catch (IOException e) {
                if (pid == null && client.hasEnded()) {
                    clients.remove(client); // Nobody asked for this one, and it has gone since it was found.
                } else {
                    line.complain("process " + client.pid() + ": " + Log.describe(e));
                }
            }
        }
        if (request == Request.JSON) {
            System.out.println('[' + String.join(", ", answers) + ']');
        } else if (clients.isEmpty()) {
            System.out.println("No JVM of this user runs the transport, in this network namespace.");
        } else if (!answers.isEmpty()) {
            System.out.println((line.has("--watch") ? CLEAR_SCREEN : "") + String.join("\n\n", answers));
        }
        return answers.size() == clients.size();
    }
}
