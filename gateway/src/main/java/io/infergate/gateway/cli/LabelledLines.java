package io.infergate.gateway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Joiner;
import java.io.BufferedOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Map;

/** Starts each line of the log with labels, whether the gateway or a function wrote it. */
final class LabelledLines extends FilterOutputStream {
  private final byte[] prefix;
  private boolean atLineStart = true;

  private LabelledLines(OutputStream target, Map<String, String> labels) {
    super(new BufferedOutputStream(target));
    String pairs = Joiner.on(' ').withKeyValueSeparator('=').join(labels);
    this.prefix = ("[" + pairs + "] ").getBytes(UTF_8);
  }

  static void labelStandardError(Map<String, String> labels) {
    if (!labels.isEmpty()) {
      System.setErr(new PrintStream(new LabelledLines(System.err, labels), true, UTF_8));
    }
  }

  @Override
  public void write(byte[] bytes, int from, int count) throws IOException {
    for (int i = from; i < from + count; i++) {
      write(bytes[i]);
    }
  }

  @Override
  public void write(int next) throws IOException {
    if (atLineStart) {
      out.write(prefix);
    }
    out.write(next);
    atLineStart = next == '\n';
  }
}
