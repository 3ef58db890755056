package io.infergate.models;

import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that a {@link ModelHost} is told.
 *
 * @param models the models, by the names under which functions ask for them
 * @param cacheEntries how many results a model keeps in memory for each kind of input
 * @param disk where results outlive the process; nowhere if null
 * @param environment where {@code HF_TOKEN}, {@code HF_HOME} and their kin are looked up
 * @param device {@code auto}, {@code cpu}, {@code cuda} for all GPUs, or {@code cuda:N} for one
 */
public record HostSettings(
    Map<String, ModelSpec> models,
    long cacheEntries,
    @Nullable Disk disk,
    Map<String, String> environment,
    String device) {
  /** On the GPUs if there are any, and else on the CPU. */
  public HostSettings(
      Map<String, ModelSpec> models,
      long cacheEntries,
      @Nullable Disk disk,
      Map<String, String> environment) {
    this(models, cacheEntries, disk, environment, "auto");
  }

  /** A folder that several processes may share, and the most that they should keep in it. */
  public record Disk(Path folder, long maxBytes) {}

  /** Leaves the environment out, since it may hold a token. */
  @Override
  public String toString() {
    return "HostSettings[models=%s, cacheEntries=%s, disk=%s, device=%s]"
        .formatted(models, cacheEntries, disk, device);
  }
}
