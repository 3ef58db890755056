package io.infergate.gateway.numaflow;

import io.infergate.gateway.binding.CatalogueBuilder;
import io.infergate.gateway.call.CallPath;
import io.infergate.gateway.config.Configuration;
import io.infergate.gateway.testing.MessageFunctions;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A map server over the sample functions, and a client of it. */
@Timeout(90)
abstract class MapFixture {
  static final String DROPPED = "U+005C__DROP__";
  private static final Map<String, String> SOCKETS =
      Map.of("unary", "map.sock", "stream", "mapstream.sock", "batch", "batchmap.sock");

  final MessageFunctions functions = new MessageFunctions();
  final Map<String, String> environment = new HashMap<>();
  @TempDir Path folder;
  CompletableFuture<Void> loading = CompletableFuture.completedFuture(null);
  MapServer server;
  MapClient client;

  /** The settings are keys under {@code numaflow}, as {@code key=value}. */
  MapClient.Stream serve(String function, String... settings) {
    stop();
    Map<String, String> flags = new HashMap<>();
    flags.put("numaflow.dir", folder.toString());
    flags.put("numaflow.function", function);
    for (String setting : settings) {
      String[] parts = setting.split("=", 2);
      flags.put("numaflow." + parts[0], parts[1]);
    }
    server =
        MapServer.start(
            new Configuration(Optional.empty(), environment, flags).config(),
            new CatalogueBuilder().add(functions).build(),
            new CallPath(),
            environment,
            unused -> loading);
    client =
        new MapClient(folder.resolve(SOCKETS.get(flags.getOrDefault("numaflow.mode", "unary"))));
    return client.open();
  }

  @AfterEach
  void stop() {
    if (server != null) {
      client.close();
      server.close();
      server = null;
    }
  }
}
