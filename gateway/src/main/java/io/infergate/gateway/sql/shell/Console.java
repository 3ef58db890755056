package io.infergate.gateway.sql.shell;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;

/** Results on stdout and a passing status line on stderr, which may be the same terminal. */
public final class Console extends Writer {
  private static final String ERASE_LINE = "\r\033[K";

  /** How much may be written between checks that somebody still reads it. */
  private static final int UNCHECKED_CHARACTERS = 1 << 16;

  private final PrintWriter out;
  private final PrintWriter err;
  private boolean showsStatus;
  private boolean isMidLine;
  private long unchecked;

  public Console(PrintWriter out, PrintWriter err) {
    this.out = out;
    this.err = err;
  }

  @Override
  public synchronized void write(char[] text, int from, int count) throws IOException {
    if (count == 0) {
      return;
    }
    clearStatus();
    out.write(text, from, count);
    isMidLine = text[from + count - 1] != '\n';
    unchecked += count;
    if (unchecked > UNCHECKED_CHARACTERS) {
      flush();
    }
  }

  @Override
  public synchronized void flush() throws IOException {
    unchecked = 0;
    if (out.checkError()) {
      throw new IOException("the output is closed or full");
    }
  }

  @Override
  public void close() throws IOException {
    flush();
  }

  synchronized void showStatus(String status) {
    if (!isMidLine || !Ttys.isOutput()) {
      out.flush();
      err.print(ERASE_LINE + status);
      err.flush();
      showsStatus = true;
    }
  }

  synchronized void clearStatus() {
    if (showsStatus) {
      err.print(ERASE_LINE);
      err.flush();
      showsStatus = false;
    }
  }

  /** Writes a line to stderr that stays. */
  synchronized void note(String line) {
    clearStatus();
    out.flush();
    err.println(line);
    err.flush();
  }
}
