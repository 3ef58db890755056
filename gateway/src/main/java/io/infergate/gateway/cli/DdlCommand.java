package io.infergate.gateway.cli;

import io.infergate.gateway.Gateway;
import io.infergate.gateway.config.Config;
import io.infergate.gateway.ddl.DatabendDdl;
import io.infergate.gateway.ddl.Ddl;
import io.infergate.gateway.ddl.RisingWaveDdl;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "ddl",
    description = "Prints the statements that register every function in an engine.")
final class DdlCommand implements Runnable {
  enum Engine {
    DATABEND,
    RISINGWAVE
  }

  @Mixin private ConfigOption config = new ConfigOption();
  @Spec private CommandSpec spec = CommandSpec.create();

  @Parameters(paramLabel = "ENGINE", description = "databend or risingwave")
  private Engine engine = Engine.DATABEND;

  @Option(
      names = "--address",
      paramLabel = "URL",
      description = "Where the engine finds the gateway; the configured host and port by default.")
  private @Nullable String address;

  @Option(names = "--drop", description = "Prints the statements that remove them.")
  private boolean drop;

  @Override
  public void run() {
    try (Gateway gateway = config.gateway().build()) {
      Config settings = gateway.config();
      String url = Ddl.address(Optional.ofNullable(address), settings.host(), settings.port());
      boolean token = settings.auth().token().isPresent();
      Ddl ddl =
          switch (engine) {
            case DATABEND -> new DatabendDdl(url, token);
            case RISINGWAVE -> new RisingWaveDdl(url, token);
          };
      spec.commandLine()
          .getOut()
          .print(drop ? ddl.drop(gateway.catalogue()) : ddl.create(gateway.catalogue()));
    }
  }
}
