package io.infergate.gateway.call;

import io.infergate.api.UdfException;
import org.apache.arrow.vector.FieldVector;
import org.jspecify.annotations.Nullable;

/** One batch's results, a value per input row. Many rows from one input are a list. */
public sealed interface Answers permits BoxedAnswers, UnboxedAnswers {
  int size();

  /** A row's canonical value or, in a reporting call, the bare {@link UdfException} it met. */
  @Nullable Object outcome(int row);

  /** Why a row is NULL, if it failed. Only a reporting call has such rows. */
  @Nullable UdfException failure(int row);

  /** How many rows from {@code from} on come to about {@code bytes}; at least one. */
  int rowsWithin(int from, long bytes);

  /** Fills an empty vector of the result's column type with some of the rows. */
  void write(FieldVector target, int from, int count);

  /** Fills an empty vector of the result's column type. */
  default void write(FieldVector target) {
    write(target, 0, size());
  }
}
