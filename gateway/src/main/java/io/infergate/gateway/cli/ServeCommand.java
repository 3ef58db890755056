package io.infergate.gateway.cli;

import io.infergate.gateway.Gateway;
import io.infergate.gateway.server.Server;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "serve", description = "Serves the functions over Arrow Flight and HTTP.")
final class ServeCommand implements Callable<Integer> {
  @Mixin private ConfigOption config = new ConfigOption();

  @Option(
      names = "--host",
      paramLabel = "H",
      description = "The address to listen on; 127.0.0.1 by default.")
  private @Nullable String host;

  @Option(
      names = "--port",
      paramLabel = "N",
      description = "The port to listen on; 8815 by default.")
  private @Nullable Integer port;

  @Override
  public Integer call() throws InterruptedException {
    Gateway.Builder builder = config.gateway();
    if (host != null) {
      builder.set("host", host);
    }
    if (port != null) {
      builder.set("port", port);
    }
    LogRecords.shapeStandardError(builder.config().log().format(), Map.of());
    try (Termination termination = new Termination();
        Gateway gateway = builder.build();
        Server server = gateway.serve()) {
      termination.stopWith(server::close);
      server.await();
    }
    return 0;
  }
}
