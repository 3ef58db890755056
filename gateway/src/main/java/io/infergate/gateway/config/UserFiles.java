package io.infergate.gateway.config;

import java.nio.file.Path;

/** Where {@code infergate sql} keeps files between runs. */
public final class UserFiles {
  private UserFiles() {}

  public static Path cache() {
    return folder("XDG_CACHE_HOME", ".cache");
  }

  public static Path history() {
    return folder("XDG_STATE_HOME", ".local/state").resolve("sql_history");
  }

  private static Path folder(String variable, String underHome) {
    Path configured = Path.of(System.getenv().getOrDefault(variable, ""));
    Path base =
        configured.isAbsolute() ? configured : Path.of(System.getProperty("user.home"), underHome);
    return base.resolve("infergate");
  }
}
