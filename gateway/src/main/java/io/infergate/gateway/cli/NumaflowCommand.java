package io.infergate.gateway.cli;

import io.infergate.gateway.Gateway;
import io.infergate.gateway.config.Config.Numaflow.Mode;
import io.infergate.gateway.numaflow.MapServer;
import io.infergate.gateway.numaflow.Vertex;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "numaflow", description = "Serves one function as a Numaflow map.")
final class NumaflowCommand implements Callable<Integer> {
  @Mixin private ConfigOption config = new ConfigOption();

  @Parameters(
      arity = "0..1",
      paramLabel = "FUNCTION",
      description = "Any function, or cat; numaflow.function by default.")
  private @Nullable String function;

  @Option(names = "--mode", paramLabel = "MODE", description = "unary (default), stream or batch.")
  private @Nullable Mode mode;

  @Option(
      names = "--dir",
      paramLabel = "DIR",
      description = "The socket's folder; /var/run/numaflow by default.")
  private @Nullable Path dir;

  @Option(names = "--arg", paramLabel = "NAME=VALUE", description = "Fixes an argument.")
  private Map<String, String> constants = new LinkedHashMap<>();

  @Option(names = "--json", description = "Reads messages as JSON, never as a bare image or text.")
  private @Nullable Boolean json;

  @Option(
      names = "--keep-input",
      description = "Adds a message's other JSON fields to its rows. Implies --json.")
  private @Nullable Boolean keepInput;

  @Option(names = "--filter", description = "Passes a message if the function gives true.")
  private @Nullable Boolean filter;

  @Option(names = "--tag", paramLabel = "COLUMN", description = "Tags a row with this column.")
  private @Nullable String tag;

  @Option(names = "--metrics-port", paramLabel = "N", description = "Serves /metrics there.")
  private @Nullable Integer metricsPort;

  @Override
  public Integer call() throws InterruptedException {
    LogRecords.shapeStandardError(
        builder().config().log().format(), Vertex.of(System.getenv()).labels());
    try (Termination termination = new Termination();
        Gateway gateway = builder().build();
        MapServer server = gateway.serveNumaflow()) {
      termination.stopWith(server::close);
      server.await();
    }
    return 0;
  }

  private Gateway.Builder builder() {
    Gateway.Builder builder = config.gateway();
    set(builder, "function", function);
    set(builder, "mode", mode);
    set(builder, "dir", dir);
    set(builder, "json", json);
    set(builder, "keep_input", keepInput);
    set(builder, "filter", filter);
    set(builder, "tag", tag);
    set(builder, "metrics_port", metricsPort);
    constants.forEach((name, value) -> set(builder, "args." + name, value));
    return builder;
  }

  private static void set(Gateway.Builder builder, String key, @Nullable Object value) {
    if (value != null) {
      builder.set("numaflow." + key, value);
    }
  }
}
