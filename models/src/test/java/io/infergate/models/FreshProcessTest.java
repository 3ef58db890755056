package io.infergate.models;

import static org.assertj.core.api.Assertions.assertThat;

import io.infergate.api.model.Detection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What only a new JVM can show, read from the order in which it loads classes. */
class FreshProcessTest {
  @Test
  void djlIsIsolatedBeforeItLoadsAndNothingIsPrinted(@TempDir Path folder) throws Exception {
    try (ModelHost host = new ModelHost(Fixtures.defaultModels(Precision.EXACT))) {
      host.pull(); // A download would report its progress.
    }
    Path output = folder.resolve("output");
    ProcessBuilder builder =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-Xlog:class+load:file=classes:none:filecount=0",
            "-Dproject.root=" + System.getProperty("project.root"),
            "-cp",
            System.getProperty("java.class.path"),
            Child.class.getName());
    builder
        .environment()
        .keySet()
        .removeAll(List.of("OPT_OUT_TRACKING", "DJL_OFFLINE", "JAVA_TOOL_OPTIONS"));
    builder.directory(folder.toFile()).redirectErrorStream(true).redirectOutput(output.toFile());

    int status = builder.start().waitFor();

    assertThat(output).isEmptyFile();
    assertThat(status).isZero();
    List<String> classes =
        Files.readAllLines(folder.resolve("classes")).stream()
            .map(line -> line.split(" ", 2)[0])
            .toList();
    assertThat(classes.subList(0, classes.indexOf(Isolated.class.getName())))
        .contains(ModelHost.class.getName())
        .noneMatch(name -> name.startsWith("ai.djl.") || name.startsWith("com.sun.jna."));
    assertThat(classes).contains("ai.djl.engine.Engine").doesNotContain("sun.font.SunFontManager");
  }

  /** Ends without closing the host, so it also shows that every thread is a daemon. */
  static final class Child {
    public static void main(String[] arguments) {
      ModelHost host = new ModelHost(Fixtures.defaultModels(Precision.EXACT));
      // If the switches are not set, stop here: DJL must never get the chance to call out.
      if (Boolean.getBoolean("OPT_OUT_TRACKING") && Boolean.getBoolean("ai.djl.offline")) {
        Isolated.use(host);
      } else {
        System.exit(1);
      }
    }
  }

  static final class Isolated {
    static void use(ModelHost host) {
      host.preload().join();
      host.matcher("matcher").embed("a cat").toCompletableFuture().join();
      host.pictures().draw(Fixtures.photo("cat.jpg"), List.of(new Detection("cat", 1, 0, 0, 9, 9)));
    }
  }
}
