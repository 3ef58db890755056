package io.infergate.gateway.cli;

import io.infergate.gateway.Gateway;
import io.infergate.gateway.function.SqlFunction;
import java.io.PrintWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(name = "functions", description = "Lists the functions' signatures and descriptions.")
final class FunctionsCommand implements Runnable {
  @Mixin private ConfigOption config = new ConfigOption();
  @Spec private CommandSpec spec = CommandSpec.create();

  @Override
  public void run() {
    PrintWriter out = spec.commandLine().getOut();
    try (Gateway gateway = config.gateway().build()) {
      for (SqlFunction function : gateway.catalogue().functions()) {
        if (!function.isUrlTwin()) {
          out.println(function.signature());
          out.print(function.description().indent(4));
        }
      }
    }
    out.println();
    out.println("Each has a twin, try_NAME, that gives NULL or no rows for a row that fails.");
    out.println("One that takes an image has another, NAME_url, that takes its location.");
  }
}
