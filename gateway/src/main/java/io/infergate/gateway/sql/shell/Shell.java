package io.infergate.gateway.sql.shell;

import io.infergate.gateway.sql.Session;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import org.jline.reader.EOFError;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReader.Option;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.ParsedLine;
import org.jline.reader.Parser.ParseContext;
import org.jline.reader.UserInterruptException;
import org.jline.reader.impl.DefaultParser;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jline.terminal.impl.DumbTerminal;
import org.jline.utils.Signals;

/** The interactive shell, with line editing and history. */
public final class Shell {
  private static final Set<String> QUIT = Set.of("exit", "exit;", "quit", "quit;", ".quit", "\\q");

  private final Session session;
  private final Runner runner;

  public Shell(Session session, Runner runner) {
    this.session = session;
    this.runner = runner;
  }

  /** The process's terminal, by way of stderr, so that results can be redirected. */
  public static Terminal systemTerminal() throws IOException {
    Terminal terminal =
        TerminalBuilder.builder()
            .system(true)
            .systemOutput(TerminalBuilder.SystemOutput.SysErrOrSysOut)
            .build();
    if (terminal instanceof DumbTerminal) { // It does not ask for signals by itself.
      Signals.register("INT", () -> terminal.raise(Terminal.Signal.INT));
    }
    return terminal;
  }

  /** Reads and runs statements until the user leaves. */
  public void run(Terminal terminal, Path history) {
    LineReader reader =
        LineReaderBuilder.builder()
            .terminal(terminal)
            .parser(this::parse)
            .variable(LineReader.HISTORY_FILE, history)
            .variable(LineReader.SECONDARY_PROMPT_PATTERN, "%P > ")
            // In SQL, ! and \ mean themselves, and a pasted tab is white space.
            .option(Option.DISABLE_EVENT_EXPANSION, true)
            .option(Option.INSERT_TAB, true)
            .variable(LineReader.DISABLE_COMPLETION, true)
            .build();
    terminal.handle(Terminal.Signal.INT, signal -> session.cancel());
    terminal.writer().println("End statements with ; and leave with Ctrl-D. Ctrl-C stops a query.");
    while (true) {
      try {
        String text = reader.readLine("infergate> ");
        if (QUIT.contains(text.strip())) {
          return;
        }
        var unused = runner.run(text, null, true);
      } catch (UserInterruptException lineDropped) {
        // Ctrl-C at the prompt only clears it.
      } catch (EndOfFileException left) {
        return;
      }
    }
  }

  private ParsedLine parse(String text, int cursor, ParseContext context) {
    if (context == ParseContext.ACCEPT_LINE
        && !QUIT.contains(text.strip())
        && !session.split(text).isComplete()) {
      throw new EOFError(-1, cursor, "the statement has no semicolon");
    }
    return new DefaultParser().parse(text, cursor, ParseContext.COMPLETE);
  }
}
