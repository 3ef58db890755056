package io.infergate.gateway.numaflow;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Which replica of which vertex this process is, as far as Numaflow's variables say. */
public record Vertex(Map<String, String> labels) {
  private static final String PREFIX = "NUMAFLOW_";
  private static final List<String> VARIABLES =
      List.of("NAMESPACE", "PIPELINE_NAME", "VERTEX_NAME", "POD", "REPLICA");

  public static Vertex of(Map<String, String> environment) {
    Map<String, String> labels = new LinkedHashMap<>();
    for (String variable : VARIABLES) {
      String value = environment.getOrDefault(PREFIX + variable, "");
      if (!value.isEmpty()) {
        labels.put(variable.replace("_NAME", "").toLowerCase(Locale.ROOT), value);
      }
    }
    return new Vertex(labels);
  }

  /** Whether Numaflow started this process. */
  public static boolean isContainer(Map<String, String> environment) {
    return environment.containsKey(PREFIX + "UD_CONTAINER_TYPE")
        || !of(environment).labels().isEmpty();
  }
}
