package io.infergate.api;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * The length of the {@link Embedding} in a parameter, component or result, which makes it a
 * VECTOR(n) in engines that have one. Give either a number or a model.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.PARAMETER, ElementType.RECORD_COMPONENT})
public @interface Dimensions {
  /** A fixed length. */
  int value() default 0;

  /** The name of the configured model whose embeddings these are. */
  String model() default "";
}
