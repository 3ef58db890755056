package io.infergate.gateway.config;

import java.nio.file.Path;
import java.util.Map;

/** Where {@code infergate sql} keeps files between runs. */
public final class UserFiles {
  private UserFiles() {}

  public static Path cache(Map<String, String> environment) {
    return folder(environment, "XDG_CACHE_HOME", ".cache");
  }

  public static Path history(Map<String, String> environment) {
    return folder(environment, "XDG_STATE_HOME", ".local/state").resolve("sql_history");
  }

  private static Path folder(Map<String, String> environment, String variable, String underHome) {
    Path configured = Path.of(environment.getOrDefault(variable, ""));
    Path base =
        configured.isAbsolute() ? configured : Path.of(System.getProperty("user.home"), underHome);
    return base.resolve("infergate");
  }
}
