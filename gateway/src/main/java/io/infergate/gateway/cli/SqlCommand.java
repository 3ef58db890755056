package io.infergate.gateway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.infergate.gateway.Gateway;
import io.infergate.gateway.config.UserFiles;
import io.infergate.gateway.flight.RemoteGateway;
import io.infergate.gateway.function.Catalogue;
import io.infergate.gateway.location.LocalCopy;
import io.infergate.gateway.sql.Session;
import io.infergate.gateway.sql.duckdb.SqlException;
import io.infergate.gateway.sql.output.Format;
import io.infergate.gateway.sql.shell.Console;
import io.infergate.gateway.sql.shell.Runner;
import io.infergate.gateway.sql.shell.Shell;
import io.infergate.gateway.sql.shell.Ttys;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.Stack;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jline.terminal.Terminal;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "sql",
    preprocessor = SqlCommand.LeadingComment.class,
    description = "Runs SQL on an embedded DuckDB that has every function.")
final class SqlCommand implements Callable<Integer> {
  @Mixin private ConfigOption config = new ConfigOption();
  @Spec private CommandSpec spec = CommandSpec.create();

  @Parameters(
      arity = "0..1",
      paramLabel = "QUERY",
      description = "Statements to run, after those of -f. With neither, a shell opens.")
  private @Nullable String query;

  @Option(
      names = {"-f", "--file"},
      paramLabel = "FILE",
      description = "A file of statements, in UTF-8.")
  private @Nullable Path file;

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "table (the default), csv, json or html.")
  private Format format = Format.TABLE;

  @Option(
      names = "--database",
      paramLabel = "FILE",
      description = "A DuckDB file that keeps tables between runs.")
  private @Nullable Path database;

  @Option(
      names = "--server",
      paramLabel = "URL",
      description = "Runs the functions on that gateway, such as http://gpu-host:8815.")
  private @Nullable String server;

  /** Keeps a query that starts with a comment from being taken for an option. */
  static final class LeadingComment implements IParameterPreprocessor {
    @Override
    @SuppressWarnings("JdkObsolete") // Picocli's interface has a Stack.
    public boolean preprocess(
        Stack<String> arguments, CommandSpec command, ArgSpec unused, Map<String, Object> info) {
      arguments.replaceAll(one -> one.startsWith("--") && one.contains("\n") ? " " + one : one);
      return false;
    }
  }

  @Override
  public Integer call() throws IOException {
    boolean readsInput = query == null && file == null;
    boolean isInteractive = readsInput && Ttys.isInput();
    String script = isInteractive || (file == null && !readsInput) ? "" : readScript();
    Runtime.getRuntime().addShutdownHook(new Thread(LocalCopy::deleteAll));
    try (Gateway gateway = config.gateway().cacheOnDisk().readOwnFiles().build();
        RemoteGateway remote =
            server == null ? null : new RemoteGateway(server, gateway.config().auth().token())) {
      Catalogue catalogue =
          remote == null
              ? gateway.catalogue()
              : inspectingHere(remote.catalogue(), gateway.catalogue());
      try (Session session = new Session(catalogue, gateway.callPath(), database)) {
        Console console = new Console(spec.commandLine().getOut(), spec.commandLine().getErr());
        Runner runner =
            new Runner(session, format.printer(console, gateway.models()::pictures), console);
        if (isInteractive) {
          try (Terminal terminal = Shell.systemTerminal()) {
            new Shell(session, runner).run(terminal, UserFiles.history(System.getenv()));
          }
        } else if (!runner.run(script, Objects.toString(file, "stdin"), false)
            || (query != null && !runner.run(query, null, false))) {
          return 1;
        }
        runner.finish();
        return 0;
      }
    }
  }

  /** image_info needs no model, and must report on a file that cannot even be read and sent. */
  private static Catalogue inspectingHere(Catalogue remote, Catalogue local) {
    return new Catalogue(
        Stream.concat(remote.functions().stream(), local.find("image_info").stream()).toList());
  }

  private String readScript() {
    try (InputStream in = file == null ? System.in : new FileInputStream(file.toFile())) {
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(in.readAllBytes())).toString();
      return text.startsWith("\uFEFF") ? text.substring(1) : text;
    } catch (CharacterCodingException e) {
      throw new SqlException(Objects.toString(file, "the input") + " is not UTF-8 text", e);
    } catch (IOException e) {
      throw new SqlException("cannot read " + e.getMessage(), e);
    }
  }
}
