package io.infergate.e2e;

import io.infergate.api.Udf;
import java.util.Optional;

/** What a function can learn about the Numaflow vertex that it runs in. */
public final class VertexFunctions {
  @Udf(deterministic = false)
  public Optional<String> numaflowVariable(String name) {
    return Optional.ofNullable(System.getenv("NUMAFLOW_" + name));
  }
}
