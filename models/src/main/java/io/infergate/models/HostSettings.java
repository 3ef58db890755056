package io.infergate.models;

import java.util.Map;

/**
 * All that a {@link ModelHost} is told.
 *
 * @param models the models, by the names under which functions ask for them
 * @param cacheEntries how many results a model remembers for each kind of input
 * @param environment where {@code HF_TOKEN}, {@code HF_HOME} and their kin are looked up
 */
public record HostSettings(
    Map<String, ModelSpec> models, long cacheEntries, Map<String, String> environment) {
  /** Leaves the environment out, since it may hold a token. */
  @Override
  public String toString() {
    return "HostSettings[models=" + models + ", cacheEntries=" + cacheEntries + "]";
  }
}
