package io.infergate.api;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Splits a function into a costly preparation of one argument and a cheap combining step, so that a
 * join of N and M rows prepares N + M values and not N x M.
 *
 * <p>Callers pass what the preparation takes; the annotated parameter receives what it returns.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.PARAMETER)
public @interface PreparedBy {
  /** The name of a public method of the same class, with one parameter and a single result. */
  String value();
}
