package io.infergate.gateway.call;

import io.infergate.api.UdfException;
import io.infergate.gateway.arrow.ColumnWriter;
import io.infergate.gateway.type.Values;
import org.apache.arrow.vector.FieldVector;
import org.jspecify.annotations.Nullable;

/** One batch's results, a value per input row. Many rows from one input are a list. */
public final class Answers {
  private final Call call;
  private final long firstRow;
  private final @Nullable Object[] outcomes;

  Answers(Call call, long firstRow, @Nullable Object[] outcomes) {
    this.call = call;
    this.firstRow = firstRow;
    this.outcomes = outcomes;
  }

  public int size() {
    return outcomes.length;
  }

  /** A row's canonical value or, in a reporting call, the bare {@link UdfException} it met. */
  public @Nullable Object outcome(int row) {
    return outcomes[row];
  }

  /** Why a row is NULL, if it failed. Only a reporting call has such rows. */
  public @Nullable UdfException failure(int row) {
    return outcomes[row] instanceof UdfException failure
        ? call.describe(firstRow + row, failure)
        : null;
  }

  /** How many rows from {@code from} on come to about {@code bytes}; at least one. */
  public int rowsWithin(int from, long bytes) {
    int to = from;
    for (long weight = 0; to < outcomes.length && weight < bytes; to++) {
      weight += Values.weight(outcomes[to]);
    }
    return to - from;
  }

  /** Fills an empty vector of the result's column type. */
  public void write(FieldVector target) {
    write(target, 0, size());
  }

  /** Fills an empty vector of the result's column type with some of the rows. */
  public void write(FieldVector target, int from, int count) {
    new ColumnWriter(call.form().function().result().columnType(), target)
        .write(
            count,
            row -> outcomes[from + row] instanceof UdfException ? null : outcomes[from + row]);
  }
}
