package io.nettysmc.engine.monitor;

import io.nettysmc.engine.status.Log;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** The arguments of a command, such as {@code status} or {@code doctor}, and what all do about help and failure. */
public final class CommandLine {
    private static final int BAD_USAGE = 64;

    /** The option under which the arguments that follow no option are kept. */
    static final String OPERANDS = "";

    private final String name;
    private final Map<String, List<String>> given = new HashMap<>();

    /** A command's work. */
    @FunctionalInterface
    public interface Command {
        /** Returns whether all went well. */
        boolean run(CommandLine line) throws IOException, InterruptedException, BadUsage;
    }

    /** The arguments are wrong, as the message says. */
    public static final class BadUsage extends Exception {
        private static final long serialVersionUID = 1L;

        public BadUsage(String what) {
            super(what);
        }
    }

    private CommandLine(String name) {
        this.name = name;
    }

    /**
     * Runs a command, and returns its exit status.
     *
     * @param options each has {@code =} after it if it takes a value
     */
    public static int run(String name, String usage, Set<String> options, String[] args, Command command) {
        CommandLine line = new CommandLine(name);
        try {
            line.parse(options, args);
            if (line.has("--help") || line.has("-h")) {
                System.out.println(usage);
                return 0;
            }
            if (line.has("--version")) {
                System.out.println("netty-transport-smc " + Version.text());
                return 0;
            }
            return command.run(line) ? 0 : 1;
        } catch (BadUsage e) {
            line.complain(e.getMessage() + "; see --help");
            return BAD_USAGE;
        } catch (IOException | InterruptedException | LinkageError e) {
            line.complain(Log.describe(e));
            return 1;
        }
    }

    private void parse(Set<String> options, String[] args) throws BadUsage {
        for (int i = 0; i < args.length; i++) {
            String value = args[i].strip();
            String option = value.startsWith("-") ? value.toLowerCase(Locale.ROOT) : OPERANDS;
            int equals = option.indexOf('=');
            if (equals > 0 && options.contains(option.substring(0, equals + 1))) {
                option = option.substring(0, equals);
                value = value.substring(equals + 1);
            } else if (options.contains(option + '=')) {
                value = i + 1 < args.length && !args[i + 1].startsWith("-") ? args[++i].strip() : "";
            } else if (!options.contains(option) && !option.matches("-h|--help|--version")) {
                throw new BadUsage("there is no option " + value);
            }
            given.computeIfAbsent(option, absent -> new ArrayList<>()).add(value);
        }
    }

    /** Whether the first of {@code args} is the name of this command. */
    public static boolean names(String command, String[] args) {
        return args.length > 0 && args[0].strip().equalsIgnoreCase(command);
    }

    /** The arguments that follow a command's name. */
    public static String[] afterName(String[] args) {
        return Arrays.copyOfRange(args, 1, args.length);
    }

    public boolean has(String option) {
        return given.containsKey(option);
    }

    /** A value for each time that {@code option} was given, which is empty where none followed it. */
    public List<String> values(String option) {
        return given.getOrDefault(option, List.of());
    }

    public void complain(String problem) {
        System.err.println(name + ": " + problem);
    }
}
