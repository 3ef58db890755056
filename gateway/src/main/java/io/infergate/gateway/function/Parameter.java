package io.infergate.gateway.function;

import io.infergate.gateway.type.SqlType;
import org.jspecify.annotations.Nullable;

/**
 * One parameter of a function.
 *
 * @param type what callers pass
 * @param defaultText the constant default, for display; the body supplies its value
 * @param preparation a function of one argument whose result the body receives instead
 */
public record Parameter(
    String name,
    SqlType type,
    boolean optional,
    @Nullable String defaultText,
    @Nullable SqlFunction preparation) {

  public static Parameter required(String name, SqlType type) {
    return new Parameter(name, type, false, null, null);
  }

  /** This parameter as the body sees it. */
  public Parameter prepared() {
    return preparation == null ? this : required(name, preparation.result().type());
  }

  String sql() {
    return name + " " + type.sql() + (defaultText == null ? "" : " = " + defaultText);
  }
}
