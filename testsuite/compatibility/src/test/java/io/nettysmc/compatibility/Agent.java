package io.nettysmc.compatibility;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.engine.monitor.StatusCommand;
import io.nettysmc.testsupport.Checkout;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Runs programs that know nothing of SMC under this build's agent. */
final class Agent {
    /** With these flags the agent prints its report at the exit, and the JDK asks no name server. */
    static final List<String> FLAGS =
            List.of(Checkout.AGENT_FLAG, "-Dio.nettysmc.report=true", "-Djdk.net.hosts.file=/etc/hosts");

    private Agent() {}

    /** A project that has none of our artifacts. Each dependency is {@code group:artifact:version[:classifier]}. */
    static Project project(String name, String... dependencies) {
        return new Project("stock", name)
                .with("first", Stream.of(dependencies).map(Agent::declare).collect(joining()));
    }

    private static String declare(String coordinates) {
        return "<dependency><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version>"
                .concat("<classifier>%s</classifier></dependency>")
                .formatted((Object[]) (coordinates + ':').split(":", -1));
    }

    static String epollOf(String netty) {
        return "io.netty:netty-transport-native-epoll:" + netty + ':' + Project.NATIVE;
    }

    /** As {@link Child#java}, with the agent. */
    static Child java(ClassPath classPath, String... arguments) throws IOException {
        return java(List.of(), classPath, arguments);
    }

    static Child java(List<String> launcher, ClassPath classPath, String... arguments) throws IOException {
        List<String> all = new ArrayList<>(FLAGS);
        all.addAll(List.of("-cp", classPath.toString()));
        all.addAll(List.of(arguments));
        return Child.java(launcher, all);
    }

    /** Throws or resets the kill switch of one JVM, by the status command. A JVM for each call would be too slow. */
    static void setSwitch(long pid, boolean off) {
        PrintStream usual = System.out;
        ByteArrayOutputStream said = new ByteArrayOutputStream();
        System.setOut(new PrintStream(said));
        try {
            int status = StatusCommand.run(new String[] {Long.toString(pid), off ? "--off" : "--on"});
            assertThat(status).as("exit status, after: %s", said).isZero();
        } finally {
            System.setOut(usual);
        }
    }

    /** One of the numbers in the agent's report. */
    static long reported(Output output, String name) {
        return new Output(output.err().replace(' ', '\n'), "").number(name);
    }
}
