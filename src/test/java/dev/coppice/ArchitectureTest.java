package dev.coppice;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the package tables of docs/architecture.md. */
@Tag("slow")
class ArchitectureTest {
    private static final List<String> PARTS = List.of("service", "driver", "executor", "messages", "lib");

    private static final List<String> LIBRARIES = Stream.of(
                    "xgboost frame model drift csv arrow dataset json search kmeans forest pipeline storage cuda text table error"
                            .split(" "))
            .map(name -> "lib." + name)
            .toList();

    private static final JavaClasses CODE = new ClassFileImporter()
            .withImportOption(location -> !location.contains("/test-classes/"))
            .importPackages("dev.coppice");

    @Test
    void everyClassIsInAPartOrALibrary() {
        classes().should().resideInAnyPackage(ours(PARTS)).check(CODE);
        classes()
                .that()
                .resideInAPackage("dev.coppice.lib..")
                .should()
                .resideInAnyPackage(ours(LIBRARIES))
                .check(CODE);
    }

    @ParameterizedTest
    @CsvSource({
        "service, messages lib",
        "driver, executor messages lib",
        "executor, messages lib",
        "messages, lib",
        "lib, lib"
    })
    void aPartImportsOnlyWhatItMay(String part, String allowed) {
        List<String> others = new ArrayList<>(PARTS);
        others.removeAll(List.of((part + " " + allowed).split(" ")));
        forbid(List.of(part), ours(others));
    }

    @Test
    void importsAmongTheLibrariesPointDown() {
        for (int i = 1; i < LIBRARIES.size(); i++) {
            forbid(List.of(LIBRARIES.get(i)), ours(LIBRARIES.subList(0, i)));
        }
    }

    @Test
    void theServiceLoadsNoNativeLibraryOfAJob() {
        forbid(List.of("service", "messages"), ours(List.of("lib.xgboost", "lib.frame")));
    }

    @Test
    void onlyTheServiceKnowsQuarkus() {
        forbid(
                PARTS.subList(1, PARTS.size()),
                "io.quarkus..",
                "io.smallrye..",
                "io.vertx..",
                "jakarta..",
                "org.jboss..",
                "org.eclipse.microprofile..");
    }

    @ParameterizedTest
    @CsvSource({
        "jakarta.ws.rs, service.api",
        "org.flywaydb, service.catalog",
        "org.jdbi, service.catalog",
        "org.apache.spark, driver.cluster executor.runtime",
        "scala, driver.cluster executor.runtime",
        "ml.dmlc, lib.xgboost",
        "ai.rapids, lib.frame.cudf",
        "org.duckdb, lib.frame.duckdb",
        "io.delta, lib.frame.delta",
        "com.azure, lib.storage.azure service.machines.azure",
        "org.apache.arrow, lib.arrow",
        "com.cronutils, service.schedules",
        "com.google.cloud, lib.storage.gcs",
        "software.amazon, lib.storage.s3",
        "jdk.incubator.vector, lib.forest lib.kmeans",
        "net.sf.jsqlparser, lib.pipeline"
    })
    void aLibraryStaysInItsPackage(String library, String owners) {
        noClasses()
                .that()
                .resideOutsideOfPackages(ours(List.of(owners.split(" "))))
                .should()
                .dependOnClassesThat()
                .resideInAPackage(library + "..")
                .check(CODE);
    }

    @Test
    void everyPackageIsNullMarked() {
        assertThat(CODE.stream().map(type -> type.getPackage()).distinct())
                .allSatisfy(found -> assertThat(found.isAnnotatedWith(NullMarked.class))
                        .as(found.getName())
                        .isTrue());
    }

    private static void forbid(List<String> layers, String... packages) {
        noClasses()
                .that()
                .resideInAnyPackage(ours(layers))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(packages)
                .check(CODE);
    }

    private static String[] ours(List<String> layers) {
        return layers.stream().map(layer -> "dev.coppice." + layer + "..").toArray(String[]::new);
    }
}
