package io.infergate.gateway.sql.output;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Keeps data from steering a terminal. */
public final class Terminals {
  private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");

  private Terminals() {}

  /** The text with each control character spelled out. */
  public static String visible(String text) {
    return CONTROL
        .matcher(text)
        .replaceAll(control -> Matcher.quoteReplacement(spell(control.group().charAt(0))));
  }

  private static String spell(char control) {
    return switch (control) {
      case '\n' -> "\\n";
      case '\r' -> "\\r";
      case '\t' -> "\\t";
      default -> "\\x%02x".formatted((int) control);
    };
  }
}
