package io.infergate.gateway.sql.rewrite;

import io.infergate.gateway.sql.bridge.Internal;
import io.infergate.gateway.sql.duckdb.Token;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Makes DuckDB's message about a rewritten statement speak of the user's own text. */
public final class ErrorText {
  private static final Pattern EXCERPT = Pattern.compile("\\s*\nLINE \\d+: .*", Pattern.DOTALL);
  private static final Pattern QUOTED = Pattern.compile("[\"']([^\"']+)[\"']");
  private static final Pattern INTERNAL =
      Pattern.compile(Pattern.quote(Internal.PREFIX) + "([a-z_]+\\d*\\$|\\d+\\.)");

  private ErrorText() {}

  /** The message without internal names, and with the line of the name at fault if that is sure. */
  public static String restate(String message, String statement, List<Token> tokens) {
    String bare = INTERNAL.matcher(EXCERPT.matcher(message).replaceFirst("")).replaceAll("");
    // Later lines hold suggestions, and other errors quote values.
    Optional<String> name =
        bare.lines()
            .limit(1)
            .filter(line -> line.startsWith("Binder Error") || line.startsWith("Catalog Error"))
            .flatMap(line -> QUOTED.matcher(line).results())
            .map(quoted -> quoted.group(1).replaceFirst("\\(.*", ""))
            .reduce((first, last) -> last);
    List<Token> culprits =
        tokens.stream().filter(t -> name.filter(t.name()::equalsIgnoreCase).isPresent()).toList();
    if (culprits.size() != 1) {
      return bare;
    }
    int at = culprits.get(0).start();
    int lineStart = statement.lastIndexOf('\n', at) + 1;
    String label = "LINE " + statement.substring(0, at + 1).lines().count() + ": ";
    String line = statement.substring(lineStart).lines().findFirst().orElseThrow();
    return bare + "\n\n" + label + line + "\n" + " ".repeat(label.length() + at - lineStart) + "^";
  }
}
