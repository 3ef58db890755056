package io.infergate.gateway.binding;

import io.infergate.api.Udf;
import java.lang.reflect.Method;
import java.util.Locale;
import java.util.regex.Pattern;

/** SQL names for Java ones. */
public final class Names {
  private static final Pattern WORD_START =
      Pattern.compile("(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])");

  private Names() {}

  /** {@code xMin} becomes {@code x_min}, and {@code parseURLPath} {@code parse_url_path}. */
  public static String snakeCase(String javaName) {
    return WORD_START.matcher(javaName).replaceAll("_").toLowerCase(Locale.ROOT);
  }

  /** The SQL name that a {@link Udf} method declares. */
  static String ofFunction(Method method) {
    String given = method.getAnnotation(Udf.class).name();
    return given.isEmpty() ? snakeCase(method.getName()) : given;
  }

  static String of(Method method) {
    return method.getDeclaringClass().getName() + "." + method.getName();
  }
}
