package io.infergate.gateway.call;

import io.infergate.api.UdfException;
import io.infergate.gateway.arrow.Words;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.jspecify.annotations.Nullable;

/** Results of a primitive type, of which none has failed. */
record UnboxedAnswers(Words results) implements Answers {
  @Override
  public int size() {
    return results.words().length;
  }

  @Override
  public @Nullable Object outcome(int row) {
    return results.get(row);
  }

  @Override
  public @Nullable UdfException failure(int row) {
    return null;
  }

  @Override
  public int rowsWithin(int from, long bytes) {
    return (int) Math.min(size() - from, bytes / Long.BYTES + 1);
  }

  @Override
  public void write(FieldVector target, int from, int count) {
    results.write((BaseFixedWidthVector) target, from, count);
  }
}
