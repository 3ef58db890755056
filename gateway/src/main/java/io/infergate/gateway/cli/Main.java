package io.infergate.gateway.cli;

import io.infergate.api.UdfException;
import io.infergate.gateway.binding.DefinitionException;
import io.infergate.gateway.config.ConfigException;
import io.infergate.gateway.numaflow.Vertex;
import io.infergate.gateway.sql.duckdb.SqlException;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The {@code infergate} command. */
@Command(
    name = "infergate",
    description = "Turns ML models into SQL functions.",
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
    scope = ScopeType.INHERIT,
    subcommands = {
      SqlCommand.class,
      ServeCommand.class,
      NumaflowCommand.class,
      DdlCommand.class,
      FunctionsCommand.class,
      PullCommand.class,
      ExportCommand.class
    })
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    PrintWriter out = new PrintWriter(System.out, true, StandardCharsets.UTF_8);
    System.setOut(System.err); // Whatever a function prints must not get among the results.
    PrintWriter err = new PrintWriter(System.err, true, StandardCharsets.UTF_8);
    boolean isVertex = arguments.length == 0 && Vertex.isContainer(System.getenv());
    System.exit(isVertex ? run(out, err, "numaflow") : run(out, err, arguments));
  }

  /** Runs a command and returns its exit status. */
  public static int run(PrintWriter out, PrintWriter err, String... arguments) {
    int status =
        new CommandLine(new Main())
            .setOut(out)
            .setErr(err)
            .setExpandAtFiles(false)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setExecutionExceptionHandler((failure, command, parsed) -> report(failure, err))
            .execute(arguments);
    out.flush();
    err.flush();
    return status;
  }

  /** What users can put right gets one line. Anything else is a bug, and keeps its stack trace. */
  private static int report(Exception failure, PrintWriter err) throws Exception {
    if (failure instanceof UdfException
        || failure instanceof SqlException
        || failure instanceof ConfigException
        || failure instanceof DefinitionException) {
      err.println("infergate: " + failure.getMessage());
      return 1;
    }
    throw failure;
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"infergate " + Main.class.getPackage().getImplementationVersion()};
    }
  }
}
