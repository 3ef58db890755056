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
 */
public record HostSettings(
    Map<String, ModelSpec> models,
    long cacheEntries,
    @Nullable Disk disk,
    Map<String, String> environment) {
  /** A folder that several processes may share, and the most that they should keep in it. */
  public record Disk(Path folder, long maxBytes) {}

  /** Leaves the environment out, since it may hold a token. */
  @Override
  public String toString() {
    return "HostSettings[models=%s, cacheEntries=%s, disk=%s]"
        .formatted(models, cacheEntries, disk);
  }
}
