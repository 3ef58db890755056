package io.infergate.models;

import static org.assertj.core.api.Assertions.assertThat;

import io.infergate.api.Image;
import io.infergate.api.model.Detection;
import io.infergate.api.model.Matcher;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What only a new JVM can show, read from the order in which it loads classes. */
class FreshProcessTest {
  @Test
  void djlIsIsolatedBeforeItLoadsAndNothingIsPrinted(@TempDir Path folder) throws Exception {
    try (ModelHost host = new ModelHost(Fixtures.defaultModels(Precision.EXACT))) {
      host.pull(); // A download would report its progress.
    }

    List<String> classes = classesLoadedBy(Child.class, folder);

    assertThat(folder.resolve("output")).isEmptyFile();
    assertThat(classes.subList(0, classes.indexOf(Isolated.class.getName())))
        .contains(ModelHost.class.getName())
        .noneMatch(name -> name.startsWith("ai.djl.") || name.startsWith("com.sun.jna."));
    assertThat(classes).contains("ai.djl.engine.Engine").doesNotContain("sun.font.SunFontManager");
  }

  @Test
  void whatAnEarlierProcessComputedNeedsNoLibtorch(@TempDir Path folder) throws Exception {
    String expected;
    try (ModelHost host =
        new ModelHost(Fixtures.defaultModels(Precision.EXACT, folder.resolve("cache")))) {
      expected = SecondQuery.answer(host);
    }

    List<String> classes = classesLoadedBy(SecondQuery.class, folder);

    assertThat(expected).contains("objectName=cat");
    assertThat(folder.resolve("output")).hasContent(expected);
    assertThat(classes)
        .noneMatch(name -> name.startsWith("ai.djl.") || name.startsWith("com.sun.jna."));
  }

  @Test
  void theProcessMayEndInTheMiddleOfAPass(@TempDir Path folder) throws Exception {
    int status = Fixtures.startJava(folder, Quitter.class).waitFor();

    assertThat(status).as(Files.readString(folder.resolve("output"))).isEqualTo(Quitter.STATUS);
  }

  private static List<String> classesLoadedBy(Class<?> main, Path folder) throws Exception {
    int status = Fixtures.startJava(folder, main).waitFor();
    assertThat(status).as(Files.readString(folder.resolve("output"))).isZero();
    return Files.readAllLines(folder.resolve("classes")).stream()
        .map(line -> line.split(" ", 2)[0])
        .toList();
  }

  static final class Quitter {
    static final int STATUS = 7;

    public static void main(String[] arguments) {
      Matcher matcher = new ModelHost(Fixtures.defaultModels(Precision.EXACT)).matcher("matcher");
      var results = IntStream.range(0, 1000).mapToObj(n -> matcher.embed(n + " cats")).toList();
      results.get(30).toCompletableFuture().join();
      System.exit(STATUS);
    }
  }

  static final class SecondQuery {
    public static void main(String[] arguments) {
      System.out.print(
          answer(new ModelHost(Fixtures.defaultModels(Precision.EXACT, Path.of("cache")))));
    }

    static String answer(ModelHost host) {
      Image cat = Fixtures.photo("cat.jpg");
      Matcher matcher = host.matcher("matcher");
      return matcher
          .embed(cat)
          .thenCombine(matcher.embed("a cat"), matcher::score)
          .thenCombine(
              host.detector("detector").detect(cat, 0.5), (score, found) -> score + " " + found)
          .toCompletableFuture()
          .join();
    }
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
