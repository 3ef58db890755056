package io.infergate.gateway.sql.syntax;

import static java.util.regex.Matcher.quoteReplacement;

import io.infergate.gateway.sql.duckdb.Quote;
import io.infergate.gateway.sql.duckdb.Token;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Carries {@code f(x) AS (a, b)}, which DuckDB cannot parse, through its parser as one alias. */
public final class AliasLists {
  private static final String SEPARATOR = "\u001f";
  private static final Pattern ENCODED = Pattern.compile('"' + SEPARATOR + "([^\"]*)\"");

  private AliasLists() {}

  /** The text with one alias for each list that follows a call of one of these functions. */
  public static String encode(String sql, List<Token> tokens, Predicate<String> isFunction) {
    StringBuilder encoded = new StringBuilder();
    Deque<Boolean> openCalls = new ArrayDeque<>();
    int copied = 0;
    for (int i = 0; i < tokens.size(); i++) {
      if (tokens.get(i).is("(")) {
        openCalls.push(i > 0 && isFunction.test(tokens.get(i - 1).key()));
      } else if (tokens.get(i).is(")") && !openCalls.isEmpty() && openCalls.pop()) {
        List<String> names = namesAt(tokens, i + 1);
        if (!names.isEmpty()) {
          encoded.append(sql, copied, tokens.get(i + 2).start());
          encoded.append(' ').append(Quote.name(SEPARATOR + String.join(SEPARATOR, names)));
          i += 2 + 2 * names.size();
          copied = tokens.get(i).end();
        }
      }
    }
    return encoded.append(sql, copied, sql.length()).toString();
  }

  public static Optional<List<String>> decode(String alias) {
    return alias.startsWith(SEPARATOR)
        ? Optional.of(List.of(alias.substring(1).split(SEPARATOR, -1)))
        : Optional.empty();
  }

  /** A query's text with its lists as users write them. */
  public static String restore(String sql) {
    return ENCODED
        .matcher(sql)
        .replaceAll(list -> quoteReplacement("(" + list.group(1).replace(SEPARATOR, ", ") + ")"));
  }

  private static List<String> namesAt(List<Token> tokens, int as) {
    List<String> names = new ArrayList<>();
    if (as + 1 < tokens.size() && tokens.get(as).is("AS") && tokens.get(as + 1).is("(")) {
      for (int i = as + 2; i + 1 < tokens.size() && tokens.get(i).isName(); i += 2) {
        names.add(tokens.get(i).name());
        if (!tokens.get(i + 1).is(",")) {
          return tokens.get(i + 1).is(")") ? names : List.of();
        }
      }
    }
    return List.of();
  }
}
