package io.infergate.gateway.sql.bridge;

import io.infergate.gateway.function.Form;
import io.infergate.gateway.function.SqlFunction;

/** The functions that only rewritten queries call. All are volatile, so they run where put. */
public final class Internal {
  /** Starts every name that users must not see. */
  public static final String PREFIX = "infergate$";

  /** {@code (site)}: how many rows have reached that place in the plan before this one. */
  public static final String COUNT = PREFIX + "count";

  /** {@code (site)}: how many slots of a chunk a row takes, which falls as more rows pass. */
  public static final String PACE = PREFIX + "pace";

  /** {@code (key)}: whether to compute the key's value. True at most once in a chunk. */
  public static final String MISSING = PREFIX + "missing";

  /** {@code (slot)}: the next level of a stream's slots. See {@link Streams}. */
  public static final String FAN_OUT = PREFIX + "fan_out";

  /** {@code (path)}: a file's content. */
  public static final String READ_FILE = PREFIX + "read_file";

  private Internal() {}

  /** The function itself, with many rows as a list. */
  public static String call(Form form) {
    return PREFIX + "call$" + form.name();
  }

  /** {@code (key, arguments...)}: keeps the function's result under the key, and gives the key. */
  public static String keep(Form form) {
    return PREFIX + "keep$" + form.name();
  }

  /** {@code (key)}: the result that was kept. */
  public static String fetch(Form form) {
    return PREFIX + "fetch$" + form.name();
  }

  /** {@code (key, argument)}: keeps the prepared argument under the key, and gives the key. */
  public static String prepare(SqlFunction function, int parameter) {
    return PREFIX + "prepare" + parameter + "$" + function.name();
  }

  /** The function, with a prepared value's key for each argument whose bit is set. */
  public static String combine(Form form, int keyed) {
    return keyed == 0 ? call(form) : PREFIX + "combine" + keyed + "$" + form.name();
  }

  /** Starts a stream, and gives its first level of slots. */
  public static String open(Form form) {
    return PREFIX + "open$" + form.name();
  }

  /** {@code (slot, padded)}: a stream's next rows. If padded, an empty stream gives one NULL. */
  public static String page(SqlFunction function) {
    return PREFIX + "page$" + function.name();
  }
}
