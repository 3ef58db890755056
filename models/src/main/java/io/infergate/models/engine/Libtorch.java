package io.infergate.models.engine;

import static io.infergate.models.checkpoint.Checkpoint.unusable;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * The build of libtorch that DJL will load: the one in a folder, or else the bundled one, which is
 * for CPUs. Asking about it loads nothing.
 */
public record Libtorch(Optional<Path> folder) {
  static final String VARIABLE = "PYTORCH_LIBRARY_PATH";

  /** Looks where DJL does. */
  public static Libtorch installed() {
    String named = System.getenv().getOrDefault(VARIABLE, System.getProperty(VARIABLE, ""));
    return new Libtorch(Optional.of(named).filter(name -> !name.isEmpty()).map(Path::of));
  }

  public boolean hasCuda() {
    return folder.filter(path -> Files.isRegularFile(path.resolve("libtorch_cuda.so"))).isPresent();
  }

  /** Tells builds apart without reading their gigabytes. */
  public String identity() {
    return folder.map(path -> path + ":" + library(path, "torch_cpu").toFile().length()).orElse("");
  }

  /** DJL would pass over a wrong folder in silence. */
  void check() {
    if (folder.isPresent() && !Files.isRegularFile(library(folder.get(), "torch"))) {
      throw unusable(
          "%s must be a PyTorch's torch/lib folder, but there is no %s"
              .formatted(VARIABLE, library(folder.get(), "torch")));
    }
  }

  static Path library(Path folder, String name) {
    return folder.resolve(System.mapLibraryName(name));
  }
}
