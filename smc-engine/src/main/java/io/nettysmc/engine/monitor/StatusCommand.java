package io.nettysmc.engine.monitor;

import io.nettysmc.engine.linux.Linux;
import io.nettysmc.engine.monitor.CommandLine.BadUsage;
import io.nettysmc.engine.monitor.StatusClient.Outcome;
import io.nettysmc.engine.settings.Units;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The commands {@code status} and {@code compare}, which the transport's jar and the agent's both start. */
public final class StatusCommand {
    private static final String USAGE = """
            Usage: status [PID | --host] [--all | --json | --prometheus] [--watch]
                   status PID | --host --off | --on
            Shows the state, connections, links and totals of a JVM that has the channel or the agent. Without a PID, it
            shows all such JVMs in this network namespace: this user's or, for root, every user's.
              --host         take all such JVMs on this host, in any container; for root
              --all          list every connection, and not only the 20 busiest
              --json         print everything as one line of JSON: an array, with an object for each JVM
              --prometheus   print the meters in Prometheus's text format
              --watch        print it again every second, until interrupted
              --off          return connections to TCP and stop upgrades; those that require a fabric keep it
              --on           allow upgrades again
              --version      print this jar's version
            Exit status: 0 if all went well, 1 if a JVM was not found, did not answer or could not comply,
            64 for bad usage.""";
    private static final String COMPARE_USAGE = """
            Usage: compare PID [--time TIME]
            Turns a JVM's fabrics off and on in turns, and prints what its own traffic costs each way. The kill switch
            is left as it was, even if this command is killed.
              --time TIME   how long to measure, from 1s to 1h; by default 1min. Connections' moves come on top
            Exit status: 0 if there is a result, 1 if not, 64 for bad usage.""";

    private static final Map<String, Request> REQUESTS = Map.of(
            "--all", Request.ALL,
            "--json", Request.JSON,
            "--prometheus", Request.METRICS,
            "--off", Request.OFF,
            "--on", Request.ON);
    private static final Set<String> OPTIONS =
            Set.of(CommandLine.OPERANDS, "--all", "--json", "--prometheus", "--off", "--on", "--watch", "--host");
    private static final String CLEAR_SCREEN = "\033[H\033[2J";

    private StatusCommand() {}

    /** Runs the command that the first argument names, or else {@code status}, and returns the exit status. */
    public static int run(String[] args) {
        if (CommandLine.names("compare", args)) {
            Set<String> options = Set.of(CommandLine.OPERANDS, "--time=");
            return CommandLine.run(
                    "compare", COMPARE_USAGE, options, CommandLine.afterName(args), StatusCommand::compare);
        }
        String[] own = CommandLine.names("status", args) ? CommandLine.afterName(args) : args;
        return CommandLine.run("status", USAGE, OPTIONS, own, StatusCommand::status);
    }

    private static boolean compare(CommandLine line) throws IOException, InterruptedException, BadUsage {
        Long pid = pidIn(line);
        if (pid == null) {
            throw new BadUsage("it needs a PID");
        }
        Duration time = line.has("--time") ? parseTime(line.values("--time").get(0)) : Comparison.USUAL_TIME;
        line.complain("measuring for " + time.toSeconds() + " s, and for as long as connections take to move");
        return ask(line, new Survey(pid, false), Request.COMPARE, time);
    }

    private static Duration parseTime(String text) throws BadUsage {
        try {
            Duration time = Units.parseTime(text.matches("\\d+") ? text + 's' : text);
            if (Comparison.admits(time)) {
                return time;
            }
        } catch (IllegalArgumentException ignored) {
            // It gets the same advice as one that is out of range.
        }
        throw new BadUsage("--time needs a time from 1s to 1h, such as 90s or 5min");
    }

    private static boolean status(CommandLine line) throws IOException, InterruptedException, BadUsage {
        Long pid = pidIn(line);
        Survey survey = new Survey(pid, line.has("--host"));
        Request request = requestIn(line);
        boolean watch = line.has("--watch");
        if (pid != null && survey.wholeHost()) {
            throw new BadUsage("give either a PID or --host");
        }
        if (request.setsSwitch() && ((pid == null && !survey.wholeHost()) || watch)) {
            throw new BadUsage("--off and --on need a PID or --host, and take no other option");
        }
        boolean succeeded = ask(line, survey, request, Duration.ZERO);
        // A watch ends with its one process, or when nobody reads it.
        while (watch && (succeeded || pid == null) && !System.out.checkError()) {
            TimeUnit.SECONDS.sleep(1);
            succeeded = ask(line, survey, request, Duration.ZERO);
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
        List<Request> given =
                REQUESTS.keySet().stream().filter(line::has).map(REQUESTS::get).toList();
        if (given.size() > 1) {
            throw new BadUsage("give only one of --all, --json, --prometheus, --off and --on");
        }
        return given.isEmpty() ? Request.STATUS : given.get(0);
    }

    private static boolean ask(CommandLine line, Survey survey, Request request, Duration time)
            throws IOException, InterruptedException {
        Linux.probe();
        List<Outcome> outcomes = survey.ask(request, time);
        List<String> missed = survey.wholeHost() && request.setsSwitch() ? survey.missedBy(outcomes) : List.of();
        missed.forEach(pid -> line.complain("process " + pid + " is out of reach. Run this as root on the host"));
        if (outcomes.isEmpty() && (survey.pid() != null || request.setsSwitch())) {
            line.complain(survey.explainAbsence());
            return false;
        }
        List<Outcome> answered =
                outcomes.stream().filter(each -> each.answer().succeeded()).toList();
        List<String> texts = answered.stream().map(each -> each.answer().text()).toList();
        if (request == Request.JSON) {
            System.out.println('[' + String.join(", ", texts) + ']');
        } else if (request == Request.METRICS) {
            System.out.println(onePage(answered));
        } else if (outcomes.isEmpty()) {
            System.out.println(survey.explainAbsence());
        } else if (!texts.isEmpty()) {
            System.out.println((line.has("--watch") ? CLEAR_SCREEN : "")
                    + String.join(request.setsSwitch() ? "\n" : "\n\n", texts));
        }
        outcomes.stream()
                .filter(each -> !each.answer().succeeded())
                .forEach(each -> line.complain(each.answer().text()));
        return answered.size() == outcomes.size() && missed.isEmpty();
    }

    /** A process has two copies of the engine if it has both the channel and the agent. */
    private static Prometheus onePage(List<Outcome> answered) {
        Prometheus page = new Prometheus();
        Map<Long, Integer> copies = new HashMap<>();
        for (Outcome each : answered) {
            int copy = copies.merge(each.pid(), 1, Integer::sum);
            page.add(each.answer().text(), "pid=\"" + each.pid() + '"' + (copy == 1 ? "" : ",copy=\"" + copy + '"'));
        }
        return page;
    }
}
