package io.nettysmc.engine.monitor;

import io.nettysmc.engine.linux.Linux;
import io.nettysmc.engine.status.Log;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The status command, which the transport's jar and the agent's both start. */
public final class StatusCommand {
    private static final int BAD_USAGE = 64;
    private static final String CLEAR_SCREEN = "\033[H\033[2J";

    private StatusCommand() {}

    /** Runs it, and returns the exit status. */
    public static int run(String[] args) {
        StatusArguments arguments;
        try {
            arguments = StatusArguments.parse(args);
        } catch (IllegalArgumentException e) {
            complain(e.getMessage() + "; see --help");
            return BAD_USAGE;
        }
        if (arguments.help()) {
            System.out.println(StatusArguments.USAGE);
            return 0;
        }
        try {
            Linux.probe();
            boolean succeeded = ask(arguments);
            // A watch ends with its one process, or when nobody reads it.
            while (arguments.watch() && (succeeded || arguments.pid().isEmpty()) && !System.out.checkError()) {
                TimeUnit.SECONDS.sleep(1);
                succeeded = ask(arguments);
            }
            return succeeded ? 0 : 1;
        } catch (IOException | InterruptedException | LinkageError e) {
            complain(Log.describe(e));
            return 1;
        }
    }

    private static boolean ask(StatusArguments arguments) throws IOException {
        List<StatusClient> clients = new ArrayList<>(StatusClient.findAll());
        arguments.pid().ifPresent(pid -> clients.removeIf(client -> client.pid() != pid));
        if (clients.isEmpty() && arguments.pid().isPresent()) {
            complain(StatusClient.explainAbsence(arguments.pid().getAsLong()));
            return false;
        }
        List<String> answers = new ArrayList<>();
        for (StatusClient client : List.copyOf(clients)) {
            try {
                String answer = client.ask(arguments.request());
                if (answer.startsWith(Request.FAILED)) {
                    throw new IOException(answer.substring(Request.FAILED.length()));
                }
                answers.add(answer);
            } catch (IOException e) {
                if (arguments.pid().isEmpty() && client.hasEnded()) {
                    clients.remove(client); // Nobody asked for this one, and it has gone since it was found.
                } else {
                    complain("process " + client.pid() + ": " + Log.describe(e));
                }
            }
        }
        if (arguments.request() == Request.JSON) {
            System.out.println('[' + String.join(", ", answers) + ']');
        } else if (clients.isEmpty()) {
            System.out.println("No JVM of this user runs the transport, in this network namespace.");
        } else if (!answers.isEmpty()) {
            System.out.println((arguments.watch() ? CLEAR_SCREEN : "") + String.join("\n\n", answers));
        }
        return answers.size() == clients.size();
    }

    private static void complain(String line) {
        System.err.println("status: " + line);
    }
}
