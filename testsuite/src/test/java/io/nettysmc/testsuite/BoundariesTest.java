package io.nettysmc.testsuite;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the direction of dependencies, and keeps the engine out of the API. */
class BoundariesTest {
    private static final String ENGINE = "io.nettysmc.engine";
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages(ENGINE, "io.nettysmc.channel", "io.nettysmc.metrics", "io.nettysmc.doctor");

    /** Each package of the engine, and the others that it may use. */
    private static final Map<String, List<String>> LAYERS = Map.of(
            "status", List.of(),
            "wire", List.of(),
            "linux", List.of(),
            "loop", List.of("status"),
            "verbs", List.of("linux"),
            "ring", List.of("status", "linux"),
            "connection", List.of("status", "linux", "loop", "ring"),
            "upgrade", List.of("status", "linux", "loop", "ring", "connection"),
            "shm", List.of("status", "linux", "loop", "ring", "connection", "upgrade"),
            "rdma", List.of("status", "linux", "loop", "ring", "connection", "upgrade", "verbs", "wire"));

    @Test
    void theEnginesPackagesDependOneWay() {
        assertThat(CLASSES.getPackage(ENGINE).getSubpackages())
                .extracting(layer -> layer.getRelativeName())
                .containsExactlyInAnyOrderElementsOf(LAYERS.keySet());
        LAYERS.forEach((layer, below) -> {
            String[] allowed = Stream.concat(Stream.of(layer), below.stream())
                    .map(name -> ENGINE + '.' + name)
                    .toArray(String[]::new);
            noClasses()
                    .that()
                    .resideInAPackage(ENGINE + '.' + layer)
                    .should()
                    .dependOnClassesThat(resideInAPackage("io.nettysmc..").and(not(resideInAnyPackage(allowed))))
                    .check(CLASSES);
        });
    }

    @ParameterizedTest
    @CsvSource({
        "com.ibm.disni.., io.nettysmc.engine.verbs",
        "jdk.jfr.., io.nettysmc.engine.upgrade",
        "io.micrometer.., io.nettysmc.metrics",
        "io.nettysmc.metrics, io.nettysmc.metrics",
        "io.nettysmc.doctor, io.nettysmc.doctor"
    })
    void whatMayBeAbsentOrUnusedStaysInOnePackage(String used, String user) {
        noClasses()
                .that()
                .resideOutsideOfPackage(user)
                .should()
                .dependOnClassesThat()
                .resideInAPackage(used)
                .check(CLASSES);
    }

    @Test
    void theEngineKnowsNoChannelsPipelinesOrEventLoops() {
        noClasses()
                .that()
                .resideInAPackage(ENGINE + "..")
                .should()
                .dependOnClassesThat()
                .haveNameMatching(
                        "io\\.netty\\.channel\\.(Channel|ChannelPipeline|ChannelPromise|.*Handler.*|.*EventLoop.*)")
                .check(CLASSES);
    }

    @Test
    void channelsKnowNoFabric() {
        noClasses()
                .that()
                .resideInAPackage("io.nettysmc.channel")
                .should()
                .dependOnClassesThat(resideInAnyPackage(ENGINE + ".shm", ENGINE + ".wire", "com.ibm.disni..")
                        .or(resideInAnyPackage(ENGINE + ".rdma", ENGINE + ".verbs")
                                .and(not(nameMatching(".*\\.(RdmaSettings|Prefix|PortSelector)")))))
                .as("a channel knows only the settings of a fabric")
                .check(CLASSES);
    }

    /** An application without RDMA may exclude it. */
    @Test
    void nothingUsesSlf4j() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.slf4j..")
                .check(CLASSES);
    }

    /** These modules are not on this one's class path, so it reads their sources. */
    @ParameterizedTest
    @ValueSource(strings = {"integrations", "examples"})
    void otherModulesUseOnlyTheApi(String module) throws IOException {
        try (Stream<Path> files = Files.walk(Path.of("..", module, "src/main/java"))) {
            assertThat(files.filter(Files::isRegularFile))
                    .isNotEmpty()
                    .allSatisfy(file -> assertThat(file).content().doesNotContain(ENGINE));
        }
    }

    @Test
    void theApiNamesNoTypeOfTheEngine() {
        List<JavaMember> api = new ArrayList<>();
        for (JavaClass type : CLASSES.that(not(resideInAPackage(ENGINE + "..")))) {
            if (isVisible(type.getModifiers())) {
                type.getMembers().stream()
                        .filter(member -> isVisible(member.getModifiers()))
                        .forEach(api::add);
            }
        }
        assertThat(api)
                .isNotEmpty()
                .noneMatch(
                        member -> member.getAllInvolvedRawTypes().stream().anyMatch(resideInAPackage(ENGINE + "..")));
    }

    private static boolean isVisible(Set<JavaModifier> modifiers) {
        return modifiers.contains(JavaModifier.PUBLIC) || modifiers.contains(JavaModifier.PROTECTED);
    }
}
