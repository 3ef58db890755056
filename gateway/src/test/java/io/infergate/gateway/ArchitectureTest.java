package io.infergate.gateway;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses ALL =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.infergate");

  @Test
  void theApiNeedsOnlyTheJdk() {
    classes()
        .that()
        .resideInAPackage("io.infergate.api..")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage("io.infergate.api..", "java..", "org.jspecify..")
        .check(ALL);
  }

  @Test
  void builtInFunctionsUseOnlyWhatAnyJarCould() {
    classes()
        .that()
        .resideInAPackage("io.infergate.builtin..")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage("io.infergate.builtin..", "io.infergate.api..", "java..")
        .check(ALL);
  }

  @Test
  void modelsKnowNothingOfArrowVertxOrSql() {
    noClasses()
        .that()
        .resideInAPackage("io.infergate.models..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "io.infergate.gateway..",
            "io.infergate.builtin..",
            "org.apache.arrow..",
            "io.vertx..",
            "org.duckdb..")
        .check(ALL);
  }

  @Test
  void modelsAloneKnowDjl() {
    noClasses()
        .that()
        .resideOutsideOfPackage("io.infergate.models..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("ai.djl..")
        .check(ALL);
  }

  @Test
  void onlyTheWiringKnowsTheModelsAndBuiltIns() {
    noClasses()
        .that()
        .resideInAPackage("io.infergate.gateway.*..")
        .and()
        .resideOutsideOfPackage("..cli..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("io.infergate.models..", "io.infergate.builtin..")
        .check(ALL);
  }

  @Test
  void theCallPathKnowsNoAdapter() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "..gateway.type..",
            "..gateway.function..",
            "..gateway.arrow..",
            "..gateway.call..",
            "..gateway.binding..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "..gateway.flight..",
            "..gateway.grpc..",
            "..gateway.sql..",
            "..gateway.cli..",
            "io.vertx..")
        .check(ALL);
  }

  @Test
  void theGatewaysPackagesHaveNoCycle() {
    slices().matching("io.infergate.gateway.(*)..").should().beFreeOfCycles().check(ALL);
  }
}
