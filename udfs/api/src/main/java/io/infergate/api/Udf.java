package io.infergate.api;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Publishes a public method as a SQL function, together with its {@code try_} twin.
 *
 * <p>SQL types come from the method's Java types. It returns a value, a record (columns), or an
 * {@code Optional}, {@code List} or {@code Stream} of either (rows), at once or as a {@code
 * CompletionStage}. An empty result removes its input row; {@code null} is SQL NULL.
 *
 * <p>The method runs on threads of its own, so it may block, and it is called concurrently unless
 * {@link #concurrency} is 1.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Udf {
  /** The SQL name. By default, the method's name in snake case. */
  String name() default "";

  /** One sentence for {@code infergate functions} and the engines' catalogues. */
  String description() default "";

  /** Whether equal arguments always give equal results, so that a planner may share calls. */
  boolean deterministic() default true;

  /** Whether NULL arguments are passed as {@code null}. Otherwise such a row gets no call. */
  boolean seesNulls() default false;

  /**
   * The whole-batch form: each parameter is a {@code List} with an element per row, and so is the
   * result. A batch that throws is split and tried again, to find the rows at fault.
   */
  boolean batch() default false;

  /**
   * The most calls in progress at once, across all queries; an asynchronous call is in progress
   * until its stage completes. By default there is a thread per core and no limit on stages.
   */
  int concurrency() default 0;

  /** How long one call may take before it is interrupted and its query fails. 0 means for ever. */
  long timeoutMillis() default 0;
}
