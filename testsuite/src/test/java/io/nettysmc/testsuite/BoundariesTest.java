package io.nettysmc.testsuite;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.nettysmc.channel.FallbackReason;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.engine.settings.Mode;
import io.nettysmc.engine.status.Reason;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the direction of dependencies, and keeps the engine out of the API. */
class BoundariesTest {
    private static final String ENGINE = "io.nettysmc.engine";
    private static final int MAX_PUBLIC_METHODS = 16;
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages(
                    ENGINE,
                    "io.nettysmc.channel",
                    "io.nettysmc.metrics",
                    "io.nettysmc.doctor",
                    "io.nettysmc.status",
                    "io.nettysmc.blockhound");

    /** The engine's own package, on which only two layers stand. */
    private static final String FACADE = "";

    /** Each package of the engine, and the others that it may use. */
    private static final Map<String, List<String>> LAYERS = Map.ofEntries(
            layer("status"),
            layer("wire", "status"),
            layer("linux", "status"),
            layer("settings", "status"),
            layer("disnilog", "status"),
            layer("loop", "status", "linux"),
            layer("verbs", "status", "settings", "linux", "wire"),
            layer("ring", "status", "settings", "linux"),
            layer("stream", "status", "settings", "linux", "loop", "ring"),
            layer("rendezvous", "status", "settings", "linux", "loop", "stream"),
            layer("upgrade", "status", "settings", "linux", "loop", "stream", "rendezvous"),
            layer("shared", FACADE, "status", "settings", "linux", "loop", "stream"),
            layer("monitor", "status", "settings", "linux", "rendezvous", "upgrade"),
            layer("doctor", FACADE, "status", "settings", "linux", "loop", "stream", "rendezvous", "monitor", "verbs"),
            layer("shm", "status", "settings", "linux", "loop", "ring", "stream", "rendezvous", "upgrade"),
            layer(
                    "rdma",
                    "status",
                    "settings",
                    "linux",
                    "loop",
                    "ring",
                    "stream",
                    "rendezvous",
                    "upgrade",
                    "verbs",
                    "wire"));

    private static Map.Entry<String, List<String>> layer(String name, String... below) {
        return Map.entry(name, List.of(below));
    }

    @Test
    void theEnginesPackagesDependOneWay() {
        assertThat(CLASSES.getPackage(ENGINE).getSubpackages())
                .extracting(layer -> layer.getRelativeName())
                .containsExactlyInAnyOrderElementsOf(LAYERS.keySet());
        LAYERS.forEach((layer, below) -> {
            String[] allowed = Stream.concat(Stream.of(layer), below.stream())
                    .map(name -> name.equals(FACADE) ? ENGINE : ENGINE + '.' + name)
                    .toArray(String[]::new);
            noClasses()
                    .that()
                    .resideInAPackage(ENGINE + '.' + layer)
                    .should()
                    .dependOnClassesThat(resideInAPackage(ENGINE + "..").and(not(resideInAnyPackage(allowed))))
                    .check(CLASSES);
        });
    }

    @ParameterizedTest
    @CsvSource({
        "..disni.., io.nettysmc.engine.verbs",
        "jdk.jfr.., io.nettysmc.engine.upgrade",
        "javax.management.., io.nettysmc.engine.monitor",
        "io.micrometer.., io.nettysmc.metrics",
        "reactor.blockhound.., io.nettysmc.blockhound",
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
    void theEngineNeedsNothingButTheJdkAndDisni() {
        noClasses()
                .that()
                .resideInAPackage(ENGINE + "..")
                .should()
                .dependOnClassesThat(not(resideInAnyPackage(
                        ENGINE + "..", "..disni..", "java..", "javax.management", "jdk.jfr", "org.jspecify..", "")))
                .check(CLASSES);
    }

    /** It reads the sources, since the classes show neither comments nor inlined constants. */
    @ParameterizedTest
    @CsvSource({"stream, (?i)rdma|\\bCLC\\b|token|shm", "rendezvous, \\bCLC\\b|[vV]erbs|shm"})
    void aLayerSpeaksOfNoFabric(String layer, String words) throws IOException {
        try (Stream<Path> files = Files.list(Path.of("../smc-engine/src/main/java/io/nettysmc/engine", layer))) {
            assertThat(files)
                    .isNotEmpty()
                    .allSatisfy(file -> assertThat(file).content().doesNotContainPattern(words));
        }
    }

    /** It reads the sources, since the classes do not show inlined constants. Any further type must be added here. */
    @ParameterizedTest
    @MethodSource
    void aFrontEndNamesOnlyTheseTypesOfTheEngine(String module, String types) throws IOException {
        Pattern imported = Pattern.compile("import (?:static )?io\\.nettysmc\\.engine\\.([a-z.]*[A-Z]\\w*)");
        Set<String> found = new TreeSet<>();
        try (Stream<Path> files = Files.walk(Path.of("..", module, "src/main/java"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                imported.matcher(Files.readString(file)).results().forEach(type -> found.add(type.group(1)));
            }
        }
        assertThat(found).containsExactlyInAnyOrder(types.split("\\s+"));
    }

    static Stream<Arguments> aFrontEndNamesOnlyTheseTypesOfTheEngine() {
        String both = """
                ProcessState SmcEngine
                linux.AddressSpace linux.ErrnoException linux.PrivateFields linux.SocketOptions
                settings.Mode settings.Settings settings.SettingSources settings.SettingValues settings.SocketSettings
                status.Log status.Reason status.Refusal
                doctor.DoctorCommand doctor.Findings monitor.Meter monitor.StatusCommand
                """;
        String channels = """
                SmcLoop SmcSocket SmcSockets SmcServerSocket loop.Tasks stream.ConnectionReader stream.ConnectionWriter
                linux.Gather linux.InetSocket settings.Setting status.Status status.StreamPath status.Traffic
                """;
        String agent = """
                LateSocket shared.SharedLoops shared.SharedSelector shared.SharedSocket shared.SharedStream
                shared.Ranges linux.DaemonThreads linux.Pipe status.Counter
                monitor.AgentState monitor.CommandLine monitor.Monitor settings.Limits settings.ProcessSettings
                """;
        return Stream.of(arguments("netty-transport-smc", both + channels), arguments("agent", both + agent));
    }

    @Test
    void channelsUseOnlyTheFacadeAndTheTypesInItsMethods() {
        noClasses()
                .that()
                .resideInAPackage("io.nettysmc.channel")
                .should()
                .dependOnClassesThat(resideInAPackage(ENGINE + "..")
                        .and(not(resideInAnyPackage(
                                ENGINE, ENGINE + ".status", ENGINE + ".settings", ENGINE + ".linux")))
                        .and(not(nameMatching(".*\\.stream\\.Connection(Reader|Writer)")))
                        .and(not(nameMatching(".*\\.loop\\.Tasks"))))
                .check(CLASSES);
    }

    /** The API's classes have the methods of Netty's, and {@code linux} has those of the kernel. */
    @Test
    void noClassOfTheEngineHasManyPublicMethods() {
        assertThat(CLASSES.that(resideInAPackage(ENGINE + "..").and(not(resideInAPackage(ENGINE + ".linux")))))
                .isNotEmpty()
                .allSatisfy(type -> assertThat(type.getMethods())
                        .filteredOn(method ->
                                !Set.of("equals", "hashCode", "toString").contains(method.getName())
                                        && method.getModifiers().contains(JavaModifier.PUBLIC)
                                        && !method.getModifiers().contains(JavaModifier.SYNTHETIC))
                        .hasSizeLessThanOrEqualTo(MAX_PUBLIC_METHODS));
    }

    @Test
    void channelsUseNoInternalsOfNettyButItsLogger() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.netty.util.internal")
                .check(CLASSES);
    }

    @Test
    void onlyOneClassNeedsNettysEpoll() {
        noClasses()
                .that(not(nameMatching(".*\\.NettyEpoll")))
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.netty.channel.epoll")
                .check(CLASSES);
    }

    /** The channel converts between the two by name. */
    @Test
    void thePublicEnumsHaveTheEnginesConstants() {
        assertThat(FallbackReason.values()).extracting(Enum::name).isEqualTo(names(Reason.values()));
        assertThat(UpgradeMode.values()).extracting(Enum::name).isEqualTo(names(Mode.values()));
    }

    private static List<String> names(Enum<?>[] constants) {
        return Stream.of(constants).map(Enum::name).toList();
    }

    /** SLF4J would print a warning in an application that has no provider for it. */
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
    @ValueSource(strings = {"integrations", "integrations/spring-boot-starter", "examples"})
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
