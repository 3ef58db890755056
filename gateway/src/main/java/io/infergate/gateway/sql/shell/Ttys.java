package io.infergate.gateway.sql.shell;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.jline.terminal.spi.SystemStream;
import org.jline.terminal.spi.TerminalProvider;

/** Which of the process's streams are terminals. */
public final class Ttys {
  private Ttys() {}

  public static boolean isInput() {
    return isTerminal(SystemStream.Input);
  }

  static boolean isOutput() {
    return isTerminal(SystemStream.Output);
  }

  static boolean isError() {
    return isTerminal(SystemStream.Error);
  }

  private static boolean isTerminal(SystemStream stream) {
    try {
      return TerminalProvider.load("jni").isSystemStream(stream);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
