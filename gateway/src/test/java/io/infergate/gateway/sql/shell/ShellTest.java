package io.infergate.gateway.sql.shell;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.infergate.gateway.binding.CatalogueBuilder;
import io.infergate.gateway.call.CallPath;
import io.infergate.gateway.sql.CountingFunctions;
import io.infergate.gateway.sql.Session;
import io.infergate.gateway.sql.output.Format;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.jline.terminal.Terminal;
import org.jline.terminal.impl.DumbTerminal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShellTest {
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();
  private final Console console = new Console(new PrintWriter(out), new PrintWriter(err));
  private final CountingFunctions functions = new CountingFunctions();
  @TempDir private Path folder;

  @Test
  void takesStatementsOverSeveralLinesAndOutlivesAnError() throws IOException {
    run(
        typing(
            "SELECT 'a;\\!',\n  twice(2) AS n;\nSELECT nope;\nSELECT 5 AS n;\nexit\nSELECT 6;\n"));

    assertThat(out.toString().lines())
        .containsExactly("\"'a;\\!'\",n", "\"a;\\!\",4", "", "n", "5");
    assertThat(err.toString()).containsPattern("1 row in \\d+\\.\\d\\d s").contains("\"nope\"");
    assertThat(folder.resolve("state/history")).content().contains("twice(2)", "SELECT 5");
  }

  @Test
  void ctrlCStopsTheQueryButNotTheShell() throws Exception {
    Terminal terminal = typing("SELECT hang(range) FROM range(1);\nSELECT 5 AS n;\n");
    CompletableFuture<Void> shell = CompletableFuture.runAsync(() -> run(terminal));
    assertThat(functions.hanging.await(30, SECONDS)).isTrue();

    terminal.raise(Terminal.Signal.INT);

    shell.get(30, SECONDS);
    assertThat(err.toString()).contains("the query was cancelled");
    assertThat(out.toString().lines()).containsExactly("n", "5");
  }

  @Test
  void progressShowsRowsAndRateAndThenErasesItself() throws InterruptedException {
    try (Progress unused = new Progress(console, () -> 1234, () -> true)) {
      while (!err.toString().contains("rows")) {
        Thread.sleep(50);
      }
    }
    assertThat(err.toString()).containsPattern("1,234 rows  [\\d,.]+/s").endsWith("\r\033[K");
    assertThat(out.toString()).isEmpty();
  }

  private static Terminal typing(String keys) throws IOException {
    return new DumbTerminal(
        new ByteArrayInputStream(keys.getBytes(UTF_8)), OutputStream.nullOutputStream());
  }

  private void run(Terminal terminal) {
    try (Session session =
        new Session(new CatalogueBuilder().add(functions).build(), new CallPath(), null)) {
      Runner runner = new Runner(session, Format.CSV.printer(console, () -> null), console);
      new Shell(session, runner).run(terminal, folder.resolve("state/history"));
    }
  }
}
