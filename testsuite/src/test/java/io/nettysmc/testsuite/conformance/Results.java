package io.nettysmc.testsuite.conformance;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The outcomes of the latest runs, in one file for each class and row, so that the host's and a guest's add up. */
final class Results {
    /** In rising order of weight, where the cases of one method differ. */
    enum Outcome {
        /** The suite itself disables the test, or finds that a library is missing. */
        SKIPPED,
        EXCLUDED,
        PASSED,
        FAILED
    }

    /** One case of one method, with the number of our channels that became active, and that reached a fabric. */
    record Result(String method, Outcome outcome, long channels, long upgraded, long millis) {
        private String format() {
            return method + '\t' + outcome + '\t' + channels + '\t' + upgraded + '\t' + millis;
        }

        private static Result parse(String line) {
            String[] fields = line.split("\t");
            return new Result(
                    fields[0],
                    Outcome.valueOf(fields[1]),
                    Long.parseLong(fields[2]),
                    Long.parseLong(fields[3]),
                    Long.parseLong(fields[4]));
        }
    }

    private Results() {}

    static void write(Row row, Class<?> type, List<Result> results) throws IOException {
        Path file = file(row, type);
        Files.createDirectories(file.getParent());
        Files.write(file, results.stream().map(Result::format).toList());
    }

    /** Returns nothing if the class has not run in the row. */
    static List<Result> read(Row row, Class<?> type) {
        Path file = file(row, type);
        try {
            return Files.exists(file)
                    ? Files.readAllLines(file).stream().map(Result::parse).toList()
                    : List.of();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Under target/conformance, wherever the runner was started. */
    private static Path file(Row row, Class<?> type) {
        try {
            Path classes = Path.of(Results.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toURI());
            return classes.resolveSibling("conformance").resolve(row.name()).resolve(type.getSimpleName() + ".tsv");
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }
}
