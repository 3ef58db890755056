package io.infergate.gateway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Joiner;
import io.infergate.gateway.config.Config.Log.Format;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Labels all that goes to standard error, and may turn it into JSON. It works on the stream and not
 * in the logger, so that what a function prints gets the same form.
 */
final class LogRecords extends ByteArrayOutputStream {
  /** The layout of simplelogger.properties, then the start of a message about a call. */
  private static final Pattern HEAD =
      Pattern.compile("\\S+ (?<level>TRACE|DEBUG|INFO|WARN|ERROR) (?:query (?<query>\\S+): )?");

  private final PrintStream target;
  private final Format format;
  private final Map<String, String> labels;

  private LogRecords(PrintStream target, Format format, Map<String, String> labels) {
    this.target = target;
    this.format = format;
    this.labels = labels;
  }

  static void shapeStandardError(Format format, Map<String, String> labels) {
    if (format == Format.JSON || !labels.isEmpty()) {
      PrintStream shaped = new PrintStream(new LogRecords(System.err, format, labels), true, UTF_8);
      System.setErr(shaped);
      System.setOut(shaped);
    }
  }

  /** A record is what one print ends with a newline, so a message keeps its stack trace. */
  @Override
  public synchronized void flush() {
    if (count > 0 && buf[count - 1] == '\n') {
      String record = toString(UTF_8).stripTrailing();
      reset();
      target.writeBytes(
          ((format == Format.JSON ? json(record) : text(record)) + "\n").getBytes(UTF_8));
      target.flush();
    }
  }

  private String text(String record) {
    String prefix = "[" + Joiner.on(' ').withKeyValueSeparator('=').join(labels) + "] ";
    return record.lines().map(line -> prefix + line).collect(Collectors.joining("\n"));
  }

  private String json(String record) {
    Matcher head = HEAD.matcher(record);
    boolean logged = head.lookingAt();
    ObjectNode fields = JsonNodeFactory.instance.objectNode();
    fields.put("time", Instant.now().truncatedTo(ChronoUnit.MILLIS).toString());
    fields.put("level", logged ? head.group("level") : "INFO");
    labels.forEach(fields::put);
    if (logged && head.group("query") != null) {
      fields.put("query", head.group("query"));
    }
    return fields.put("message", record.substring(logged ? head.end() : 0)).toString();
  }
}
