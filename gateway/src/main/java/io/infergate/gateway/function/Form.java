package io.infergate.gateway.function;

import java.util.List;

/**
 * One way to call a function.
 *
 * @param arity how many leading arguments are given
 * @param lenient whether this is the {@code try_} twin, which skips rows that fail
 */
public record Form(SqlFunction function, int arity, boolean lenient) {
  public static final String TRY = "try_";

  /** The SQL name, with its prefix. */
  public String name() {
    return lenient ? TRY + function.name() : function.name();
  }

  /** The name that picks this form where there is no overloading, such as {@code is_match/3}. */
  public String handler() {
    return arity == function.requiredArity() ? name() : name() + "/" + arity;
  }

  public List<Parameter> parameters() {
    return function.parameters().subList(0, arity);
  }
}
