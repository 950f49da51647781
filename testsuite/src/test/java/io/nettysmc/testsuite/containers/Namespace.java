package io.nettysmc.testsuite.containers;

import static io.nettysmc.testsuite.support.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.testsuite.support.Commands;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.Stream;

/** A network namespace that reaches nothing outside. It lasts as long as its holder, which ends with this JVM. */
final class Namespace implements AutoCloseable {
    private final Process holder;

    Namespace() {
        try {
            holder = new ProcessBuilder("unshare", "--net", "sh", "-c", "ip link set lo up && echo && exec cat")
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
            assertThat(holder.getInputStream().read()).as("the holder's line").isPositive();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    long id() {
        return holder.pid();
    }

    List<String> launcher() {
        return List.of("nsenter", "--net", "--target", Long.toString(id()));
    }

    /** Runs shell commands there. */
    void run(String... lines) {
        Commands.run(Stream.concat(launcher().stream(), Stream.of("sh", "-ec", String.join("\n", lines)))
                .toArray(String[]::new));
    }

    /** Adds a rule at a hook: {@code nat prerouting}, say, or {@code filter forward}. */
    void addRule(String type, String hook, String rule) {
        String chain = "inet test " + type + '_' + hook;
        run(
                "nft add table inet test",
                "nft 'add chain %s { type %s hook %s priority 0; }'".formatted(chain, type, hook),
                "nft 'add rule %s %s'".formatted(chain, rule));
    }

    void removeRules() {
        run("nft flush ruleset");
    }

    @Override
    public void close() {
        await(holder.destroyForcibly().onExit());
    }
}
