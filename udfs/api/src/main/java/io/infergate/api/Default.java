package io.infergate.api;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Lets callers leave out a trailing argument. Where the default is no constant, declare the
 * parameter as an {@code Optional} instead.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.PARAMETER, ElementType.RECORD_COMPONENT})
public @interface Default {
  /** The value, written as text: {@code "0.9"}, {@code "true"}, {@code "2024-01-31"}. */
  String value();
}
