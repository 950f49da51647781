package io.nettysmc.engine.monitor;

import java.util.Locale;
import java.util.OptionalLong;
import java.util.Set;

/** The parsed arguments of the status command. */
record StatusArguments(boolean help, OptionalLong pid, Request request, boolean watch) {
    static final String USAGE = """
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

    private static final Set<String> REQUESTS = Set.of("--all", "--json", "--off", "--on");

    /** Throws {@link IllegalArgumentException} with what is wrong. */
    static StatusArguments parse(String... args) {
        boolean help = false;
        boolean watch = false;
        OptionalLong pid = OptionalLong.empty();
        Request request = Request.TEXT;
        for (String given : args) {
            String argument = given.strip().toLowerCase(Locale.ROOT);
            if (argument.equals("--help") || argument.equals("-h")) {
                help = true;
            } else if (argument.equals("--watch")) {
                watch = true;
            } else if (REQUESTS.contains(argument) && request == Request.TEXT) {
                request = Request.valueOf(argument.substring(2).toUpperCase(Locale.ROOT));
            } else if (REQUESTS.contains(argument)) {
                throw new IllegalArgumentException("give only one of --all, --json, --off and --on");
            } else if (argument.matches("[1-9]\\d{0,9}") && pid.isEmpty()) {
                pid = OptionalLong.of(Long.parseLong(argument));
            } else {
                throw new IllegalArgumentException(given + " is neither an option nor the one PID");
            }
        }
        if (!help && (request == Request.OFF || request == Request.ON) && (pid.isEmpty() || watch)) {
            throw new IllegalArgumentException("--off and --on need a PID, and take no other option");
        }
        return new StatusArguments(help, pid, request, watch);
    }
}
