package io.infergate.models.checkpoint;

import java.net.URI;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** The environment variables of Python's huggingface_hub, with the same meaning and defaults. */
record HubSettings(URI endpoint, Optional<String> token, boolean offline, Path cache) {
  static HubSettings from(Map<String, String> environment) {
    Function<String, Optional<String>> variable =
        name ->
            Optional.ofNullable(environment.get(name)).map(String::strip).filter(v -> !v.isEmpty());
    String endpoint = variable.apply("HF_ENDPOINT").orElse("https://huggingface.co");
    String offline = variable.apply("HF_HUB_OFFLINE").orElse("").toUpperCase(Locale.ROOT);
    String caches = variable.apply("XDG_CACHE_HOME").orElse("~/.cache");
    String home = variable.apply("HF_HOME").orElse(caches + "/huggingface");
    String cache = variable.apply("HF_HUB_CACHE").orElse(home + "/hub");
    return new HubSettings(
        URI.create(endpoint.endsWith("/") ? endpoint : endpoint + "/"),
        variable.apply("HF_TOKEN"),
        Set.of("1", "ON", "YES", "TRUE").contains(offline),
        Path.of(
            cache.startsWith("~/") ? System.getProperty("user.home") + cache.substring(1) : cache));
  }

  @Override
  public String toString() {
    return "HubSettings[endpoint=" + endpoint + ", offline=" + offline + ", cache=" + cache + "]";
  }
}
