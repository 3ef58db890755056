package io.infergate.models;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.infergate.api.Fault;
import io.infergate.api.Image;
import io.infergate.api.UdfException;
import io.infergate.models.graph.Target;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.assertj.core.api.AbstractStringAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** What the tests share. */
public final class Fixtures {
  private static final Path ROOT = Path.of(System.getProperty("project.root"));
  public static final Path REFERENCE = ROOT.resolve("models/src/test/resources/reference");

  private Fixtures() {}

  /** The default models, which the first run downloads into the user's cache. */
  static HostSettings defaultModels(Precision precision) {
    ModelSpec detector =
        new ModelSpec(
            "facebook/detr-resnet-50",
            "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
            null,
            precision,
            true);
    ModelSpec matcher =
        new ModelSpec(
            "google/siglip-base-patch16-224",
            "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
            null,
            precision,
            true);
    return new HostSettings(
        Map.of("detector", detector, "matcher", matcher), 100, null, System.getenv());
  }

  static HostSettings defaultModels(Precision precision, Path diskCache) {
    return new HostSettings(
        defaultModels(precision).models(),
        100,
        new HostSettings.Disk(diskCache, 1 << 20),
        System.getenv());
  }

  /** Every fast target that this machine can run. */
  public static List<Target> fastTargets() {
    return Stream.of(Processor.values())
        .filter(kind -> kind != Processor.OTHER || Processor.detect() == Processor.OTHER)
        .filter(kind -> kind.compareTo(Processor.detect()) <= 0)
        .map(kind -> kind.target(Precision.FAST))
        .toList();
  }

  /** Starts a class's main method in a new JVM, which logs the classes that it loads. */
  public static Process startJava(Path folder, Class<?> main, String... arguments)
      throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-Xlog:class+load:file=classes:none:filecount=0",
            "-Dproject.root=" + ROOT,
            "-cp",
            System.getProperty("java.class.path"),
            main.getName());
    builder.command().addAll(List.of(arguments));
    builder
        .environment()
        .keySet()
        .removeAll(List.of("OPT_OUT_TRACKING", "DJL_OFFLINE", "JAVA_TOOL_OPTIONS"));
    return builder
        .directory(folder.toFile())
        .redirectErrorStream(true)
        .redirectOutput(folder.resolve("output").toFile())
        .start();
  }

  /**
   * Every exact target that this machine can run: oneDNN's are for x86 alone. CUDA's needs no GPU.
   */
  public static List<Target> targets() {
    return Processor.detect() == Processor.OTHER
        ? List.of(Target.PLAIN, Target.CUDA)
        : List.of(Target.PLAIN, Target.CUDA, Target.AVX2, Target.AVX512);
  }

  static Image image(Path file) {
    return Image.of(read(file));
  }

  public static Image photo(String name) {
    return image(ROOT.resolve("samples/photos").resolve(name));
  }

  public static Image imageFile(String name) {
    return image(REFERENCE.resolve("images").resolve(name));
  }

  public static JsonNode reference(String name) {
    try {
      return new ObjectMapper().readTree(read(REFERENCE.resolve(name)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static float[] floats(JsonNode list) {
    return new ObjectMapper().convertValue(list, float[].class);
  }

  static <T> T await(CompletionStage<T> stage) {
    return stage.toCompletableFuture().join();
  }

  /** A safetensors file, from a header in which single quotes stand for double ones. */
  public static byte[] safetensors(String header, byte[] data) {
    byte[] json = header.replace('\'', '"').getBytes(UTF_8);
    ByteBuffer file = ByteBuffer.allocate(Long.BYTES + json.length + data.length);
    return file.order(ByteOrder.LITTLE_ENDIAN).putLong(json.length).put(json).put(data).array();
  }

  /** Checks that the call fails with this fault, and goes on to its message. */
  public static AbstractStringAssert<?> assertFault(Fault fault, ThrowingCallable call) {
    Throwable thrown = catchThrowable(call);
    assertThat(thrown).as("the failure").isNotNull();
    UdfException failure = UdfException.from(thrown, Fault.FUNCTION);
    assertThat(failure.fault()).as(failure.getMessage()).isEqualTo(fault);
    return assertThat(failure.getMessage());
  }

  private static byte[] read(Path file) {
    try {
      return Files.readAllBytes(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
