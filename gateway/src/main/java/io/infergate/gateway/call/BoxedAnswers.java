package io.infergate.gateway.call;

import io.infergate.api.UdfException;
import io.infergate.gateway.arrow.ColumnWriter;
import io.infergate.gateway.type.Values;
import org.apache.arrow.vector.FieldVector;
import org.jspecify.annotations.Nullable;

/** Results as canonical values. */
final class BoxedAnswers implements Answers {
  private final Call call;
  private final long firstRow;
  private final @Nullable Object[] outcomes;

  BoxedAnswers(Call call, long firstRow, @Nullable Object[] outcomes) {
    this.call = call;
    this.firstRow = firstRow;
    this.outcomes = outcomes;
  }

  @Override
  public int size() {
    return outcomes.length;
  }

  @Override
  public @Nullable Object outcome(int row) {
    return outcomes[row];
  }

  @Override
  public @Nullable UdfException failure(int row) {
    return outcomes[row] instanceof UdfException failure
        ? call.describe(firstRow + row, failure)
        : null;
  }

  @Override
  public int rowsWithin(int from, long bytes) {
    int to = from;
    for (long weight = 0; to < outcomes.length && weight < bytes; to++) {
      weight += Values.weight(outcomes[to]);
    }
    return to - from;
  }

  @Override
  public void write(FieldVector target, int from, int count) {
    new ColumnWriter(call.form().function().result().columnType(), target)
        .write(
            count,
            row -> outcomes[from + row] instanceof UdfException ? null : outcomes[from + row]);
  }
}
