package io.nettysmc.engine.monitor;

import io.nettysmc.engine.linux.DaemonThreads;
import io.nettysmc.engine.linux.UserIds;
import io.nettysmc.engine.monitor.StatusClient.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The JVMs that a command means, and one request to all of them. Root reaches any user's. Each is asked on a thread of
 * its own, so that one that is silent holds up no other.
 *
 * @param pid the one process, or null for all in this network namespace
 * @param wholeHost whether to look in every network namespace instead
 */
record Survey(@Nullable Long pid, boolean wholeHost) {
    private static final int MAX_ROUNDS = 3;
    private static final long LOOK_MILLIS = 100;
    private static final long START_NANOS = TimeUnit.SECONDS.toNanos(15);
    private static final Pattern AGENT_FLAG = Pattern.compile("-javaagent:[^\\x00=]*smc");

    /** Returns the outcomes by process. A JVM that ends meanwhile is left out. */
    List<Outcome> ask(Request request, Duration time) throws InterruptedException {
        awaitStartOfAgent();
        List<Outcome> outcomes = new ArrayList<>();
        Set<StatusName> tried = new HashSet<>();
        // A visit by a stranger, or by root from outside a user namespace, moves a server to a new name.
        for (int round = 0; round < MAX_ROUNDS; round++) {
            List<StatusClient> clients =
                    find().stream().filter(client -> tried.add(client.name())).toList();
            outcomes.addAll(askAll(clients, request, time));
            if (!outcomes.isEmpty() && outcomes.stream().allMatch(outcome -> isFinal(outcome, request))) {
                break;
            }
            Thread.sleep(LOOK_MILLIS);
            outcomes.removeIf(
                    outcome -> !isFinal(outcome, request) && !outcome.client().isListed());
        }
        outcomes.sort(Comparator.comparingLong(Outcome::pid)
                .thenComparing(outcome -> outcome.client().name().text()));
        return outcomes;
    }

    /** Whether it stands even if its server has gone. A failure does if it was asked by name, or may have acted. */
    private boolean isFinal(Outcome outcome, Request request) {
        return outcome.answer().succeeded() || (outcome.delivered() && (pid != null || request.setsSwitch()));
    }

    private void awaitStartOfAgent() throws InterruptedException {
        long deadline = System.nanoTime() + START_NANOS;
        while (pid != null && isAgentStarting(pid.toString()) && System.nanoTime() - deadline < 0) {
            Thread.sleep(LOOK_MILLIS);
        }
    }

    /** Until a JVM has come to the agent's flag, only that flag tells of it. */
    private static boolean isAgentStarting(String pid) {
        String given = Processes.read(pid, "cmdline") + Processes.read(pid, "environ");
        return Processes.hasThread(pid, AgentState.STARTING_THREAD)
                || (AGENT_FLAG.matcher(given).find() && !Processes.hasThread(pid, StatusServer.THREAD));
    }

    private Collection<Outcome> askAll(List<StatusClient> clients, Request request, Duration time)
            throws InterruptedException {
        Collection<Outcome> outcomes = new ConcurrentLinkedQueue<>();
        List<Thread> threads = new ArrayList<>();
        for (StatusClient client : clients) {
            Thread thread = new DaemonThreads("smc-command").newThread(() -> {
                Outcome outcome = client.ask(request, time, pid);
                if (outcome != null) {
                    outcomes.add(outcome);
                }
            });
            thread.start();
            threads.add(thread);
        }
        for (Thread thread : threads) {
            thread.join();
        }
        return outcomes;
    }

    private List<StatusClient> find() {
        // The command itself may have the agent, from JAVA_TOOL_OPTIONS.
        Set<Long> own = pid == null ? Processes.socketsOf(Processes.SELF).keySet() : Set.of();
        // The descriptors of a process that has been given capabilities are hidden even from its own user.
        Set<Long> wanted =
                pid == null ? Set.of() : Processes.socketsOf(pid.toString()).keySet();
        return neighbours().stream()
                .flatMap(neighbour -> StatusName.listedFor(neighbour).stream()
                        .filter(name -> StatusClient.isRoot() || name.namesOwnUser())
                        .filter(name -> !own.contains(name.inode()))
                        .filter(name -> wanted.isEmpty() || wanted.contains(name.inode()))
                        .map(name -> new StatusClient(name, neighbour)))
                .toList();
    }

    /** A process of each network namespace to look in. */
    private Collection<String> neighbours() {
        if (!wholeHost) {
            return List.of(pid == null ? Processes.SELF : pid.toString());
        }
        Map<String, String> byNetwork = new HashMap<>(Map.of(Processes.networkOf(Processes.SELF), Processes.SELF));
        Processes.all().forEach(process -> byNetwork.putIfAbsent(Processes.networkOf(process), process));
        byNetwork.remove("");
        return byNetwork.values();
    }

    /** The JVMs that {@link #wholeHost} means, and that this user could not ask. Anybody can see a thread's name. */
    List<String> missedBy(List<Outcome> outcomes) {
        Set<String> known =
                new HashSet<>(Set.of(Long.toString(ProcessHandle.current().pid())));
        outcomes.forEach(outcome -> known.add(Long.toString(outcome.pid())));
        return Processes.all().stream()
                .filter(process -> !known.contains(process) && Processes.hasThread(process, StatusServer.THREAD))
                .toList();
    }

    /** Why no JVM was found, and the cure. */
    String explainAbsence() throws IOException {
        if (pid == null) {
            return "No JVM " + (StatusClient.isRoot() ? "" : "of this user ") + "runs the transport, "
                    + (wholeHost ? "on this host." : "in this network namespace.");
        }
        Path process = Path.of("/proc", pid.toString());
        try {
            Object owner = Files.getAttribute(process, "unix:uid");
            if (!StatusClient.isRoot() && !owner.equals(UserIds.own())) {
                return "process " + pid + " belongs to " + Files.getOwner(process) + ". Run this as that user, or root";
            }
        } catch (NoSuchFileException e) {
            return "there is no process " + pid;
        }
        return "process " + pid + " does not run the transport: it has no working agent, and no event loop of the"
                + " channel's. An agent that cannot start says why on standard error";
    }
}
