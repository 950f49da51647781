package io.nettysmc.engine.monitor;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Prometheus's text format, with the names that Micrometer gives the meters in it. */
final class Prometheus {
    private static final int NANOS_SCALE = 9;

    /** The lines of each family, under its first. The format wants them together. */
    private final Map<String, StringBuilder> families = new LinkedHashMap<>();

    static String of(List<Meter> meters) {
        Prometheus page = new Prometheus();
        for (Meter meter : meters) {
            String type = switch (meter.type()) {
                case COUNTER -> "counter";
                case GAUGE -> "gauge";
                case TIMER -> "summary";
            };
            String name = familyOf(meter);
            String label = meter.tag().isEmpty() ? "" : '{' + String.join("=\"", meter.tag()) + "\"}";
            StringBuilder family =
                    page.family("# HELP " + name + ' ' + meter.description() + "\n# TYPE " + name + ' ' + type);
            samplesOf(meter).forEach((sample, value) -> family.append(sample + label + ' ' + value + '\n'));
        }
        return page.toString();
    }

    /** The values of some meters, each under its name without the prefix, and then its tag, with dots between. */
    static Map<String, Double> byName(List<Meter> meters, Predicate<Meter.Type> wanted) {
        Map<String, Double> values = new LinkedHashMap<>();
        for (Meter meter : meters) {
            if (wanted.test(meter.type())) {
                String tag = meter.tag().stream().map(part -> '.' + part).collect(joining());
                samplesOf(meter)
                        .forEach((sample, value) ->
                                values.put(sample.substring(Meter.PREFIX.length()) + tag, Double.valueOf(value)));
            }
        }
        return values;
    }

    private static String familyOf(Meter meter) {
        return meter.name().replace('.', '_')
                + (meter.unit() == null ? "" : '_' + meter.unit())
                + switch (meter.type()) {
                    case COUNTER -> "_total";
                    case GAUGE -> "";
                    case TIMER -> "_seconds";
                };
    }

    private static Map<String, String> samplesOf(Meter meter) {
        String name = familyOf(meter);
        String value = Long.toString(meter.read());
        if (meter.type() != Meter.Type.TIMER) {
            return Map.of(name, value);
        }
        BigDecimal seconds = BigDecimal.valueOf(meter.readNanos(), NANOS_SCALE);
        return Map.of(name + "_count", value, name + "_sum", seconds.toPlainString());
    }

    /** Takes in one process's page, and gives each of its series {@code labels} too. */
    void add(String page, String labels) {
        for (String block : page.split("(?m)^(?=# HELP )", -1)) {
            String heading = block.lines().filter(line -> line.startsWith("#")).collect(joining("\n"));
            block.lines()
                    .filter(line -> !line.startsWith("#"))
                    .map(line -> line.contains("{")
                            ? line.replace("{", '{' + labels + ',')
                            : line.replace(" ", '{' + labels + "} "))
                    .forEach(line -> family(heading).append(line).append('\n'));
        }
    }

    private StringBuilder family(String heading) {
        return families.computeIfAbsent(
                heading.lines().findFirst().orElse("").replaceFirst("(# HELP \\S+).*", "$1"),
                absent -> new StringBuilder(heading).append('\n'));
    }

    @Override
    public String toString() {
        return String.join("", families.values()).stripTrailing();
    }
}
