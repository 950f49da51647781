package io.nettysmc.testsuite.support;

import static io.nettysmc.testsuite.support.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.FutureTask;

/** Runs other programs. */
public final class Commands {
    private Commands() {}

    /** Returns the output of a command that must succeed. */
    public static byte[] run(String... command) {
        try {
            Process process = new ProcessBuilder(command)
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
            try {
                FutureTask<byte[]> reading = new FutureTask<>(process.getInputStream()::readAllBytes);
                new Thread(reading).start();
                byte[] output = await(reading);
                assertThat(await(process.onExit()).exitValue())
                        .as("exit status of %s", List.of(command))
                        .isZero();
                return output;
            } finally {
                process.destroyForcibly();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
