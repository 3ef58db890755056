package io.infergate.api;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * The SQL type of the {@code BigDecimal} in a parameter, component or result; DECIMAL(38, 9)
 * without it. A result that does not fit fails its row: it is never rounded.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.PARAMETER, ElementType.RECORD_COMPONENT})
public @interface Decimal {
  /** The number of digits in all, up to 38. */
  int precision();

  /** The number of digits after the point. */
  int scale();
}
