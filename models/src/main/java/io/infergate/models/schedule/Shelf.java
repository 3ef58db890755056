package io.infergate.models.schedule;

import org.jspecify.annotations.Nullable;

/** Results kept behind a lane's own cache, where they outlive the process. Both methods block. */
public interface Shelf<O> {
  /** Null if there is none. It fails only if the network could not be loaded either. */
  @Nullable O get(String key);

  void put(String key, O result);
}
