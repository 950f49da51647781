package io.nettysmc.testsuite.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.channel.FallbackReason;
import io.nettysmc.testsuite.support.Causes;
import io.nettysmc.testsuite.support.Meters;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ReflectionSupport;

/** Fails when a meter or a reason is added without a test that causes it, or without its line in the manual. */
class CoverageTest {
    private final Set<String> meters = new Meters().names();

    @Test
    void eachMeterHasATestThatCausesIt() {
        Stream<String> caused = ReflectionSupport.streamAllClassesInPackage(
                        "io.nettysmc.testsuite", type -> true, name -> true)
                .flatMap(type ->
                        AnnotationSupport.findAnnotatedMethods(type, Causes.class, HierarchyTraversalMode.TOP_DOWN)
                                .stream())
                .flatMap(test -> Stream.of(test.getAnnotation(Causes.class).value()));
        assertThat(caused).as("the meters that tests name in @Causes").hasSameElementsAs(meters);
    }

    @Test
    void eachReasonHasAMeter() {
        assertThat(meters)
                .filteredOn(name -> name.startsWith("fallbacks "))
                .hasSameElementsAs(EnumSet.complementOf(EnumSet.of(FallbackReason.NOT_YET)).stream()
                        .map(reason -> "fallbacks reason=" + reason.name().toLowerCase(Locale.ROOT))
                        .toList());
    }

    @Test
    void theManualListsEachMeter() throws IOException {
        assertThat(namesIn("`([^|]+)` \\| (?:Counter|Gauge|Timer) \\|"))
                .hasSameElementsAs(
                        meters.stream().map(name -> name.split(" ")[0]).toList());
    }

    @Test
    void theManualListsEachReason() throws IOException {
        assertThat(namesIn("`([A-Z_]+)`(?: ●)? \\|"))
                .hasSameElementsAs(Stream.concat(
                                Stream.of(FallbackReason.values()).map(Enum::name),
                                Stream.of("PLAIN_PEER", "NOT_TAKEN"))
                        .toList());
    }

    /** The names in the first group of {@code start}, in each row of the manual's tables that begins with it. */
    private static List<String> namesIn(String start) throws IOException {
        return Pattern.compile("(?m)^\\| " + start)
                .matcher(Files.readString(Path.of("../docs/monitoring.md")))
                .results()
                .flatMap(row -> Stream.of(row.group(1).split("`, `")))
                .toList();
    }
}
