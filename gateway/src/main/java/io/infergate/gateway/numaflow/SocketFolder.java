package io.infergate.gateway.numaflow;

import io.infergate.gateway.config.Config.Numaflow.Mode;
import io.infergate.gateway.config.ConfigException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Locale;

/** The folder that the gateway shares with Numaflow: a socket, and a file that says it is ready. */
record SocketFolder(Path folder, Mode mode) {
  /** Numaflow reads {@code version} as that of its Java SDK, whose protocol this is. */
  private static final String SERVER_INFO =
      """
      {"protocol":"uds","language":"java","minimum_numaflow_version":"1.4.0-z",\
      "version":"0.11.0","metadata":{"MAP_MODE":"%s-map"}}U+005C__END__""";

  Path socket() {
    return folder.resolve(
        switch (mode) {
          case UNARY -> "map.sock";
          case STREAM -> "mapstream.sock";
          case BATCH -> "batchmap.sock";
        });
  }

  /** The folder outlives a container, so a restart finds the last one's files. */
  void clear() {
    try {
      Files.createDirectories(folder);
      Files.deleteIfExists(serverInfo());
      Files.deleteIfExists(socket());
    } catch (IOException e) {
      throw unusable(e);
    }
  }

  void announce() {
    Path partial = folder.resolve("mapper-server-info.partial");
    try {
      Files.writeString(partial, SERVER_INFO.formatted(mode.name().toLowerCase(Locale.ROOT)));
      Files.move(partial, serverInfo(), StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw unusable(e);
    }
  }

  private Path serverInfo() {
    return folder.resolve("mapper-server-info");
  }

  private ConfigException unusable(IOException cause) {
    return new ConfigException(
        "cannot write in %s (%s); --dir names another folder".formatted(folder, cause), cause);
  }
}
