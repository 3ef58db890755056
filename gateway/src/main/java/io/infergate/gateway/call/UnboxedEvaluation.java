package io.infergate.gateway.call;

import io.infergate.api.Caller;
import io.infergate.gateway.arrow.Words;
import io.infergate.gateway.function.Form;
import io.infergate.gateway.function.Lane;
import io.infergate.gateway.function.UnboxedBody;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.arrow.vector.ValueVector;
import org.jspecify.annotations.Nullable;

/**
 * Runs a pure function of primitives over one batch, with no object per row. It knows nothing of
 * faults: after any, the batch goes through {@link Evaluation}, which finds the same rows failing.
 */
record UnboxedEvaluation(Form form, MethodHandle kernel, List<Words> columns, int rows) {
  /** Copies the arguments, if they and the function allow this way of running. */
  static Optional<UnboxedEvaluation> of(
      Form form, List<? extends ValueVector> vectors, int from, int count) {
    if (!(form.function().body() instanceof UnboxedBody body)
        || form.arity() != form.function().parameters().size()
        || form.arity() != vectors.size()) {
      return Optional.empty();
    }
    List<Words> columns = new ArrayList<>();
    for (int i = 0; i < vectors.size(); i++) {
      Words.read(form.parameters().get(i).type(), vectors.get(i), from, count)
          .ifPresent(columns::add);
    }
    return columns.size() == vectors.size()
        ? Optional.of(new UnboxedEvaluation(form, body.kernel(), columns, count))
        : Optional.empty();
  }

  CompletableFuture<Words> start(Caller caller) {
    BitSet nulls = new BitSet();
    columns.forEach(column -> nulls.or(column.nulls()));
    Words results = new Words(form.function().result().type(), new long[rows], nulls);
    Lane lane = form.function().traits().lane();
    List<CompletableFuture<Void>> tasks = new ArrayList<>();
    int step = lane.rowsPerTask(rows);
    for (int start = 0; start < rows; start += step) {
      int from = start;
      tasks.add(lane.run(caller, () -> run(caller, results, from, Math.min(rows, from + step))));
    }
    return Futures.all(tasks).thenApply(unused -> results);
  }

  List<@Nullable Object[]> boxedColumns() {
    return columns.stream()
        .<@Nullable Object[]>map(column -> IntStream.range(0, rows).mapToObj(column::get).toArray())
        .toList();
  }

  private CompletableFuture<Void> run(Caller caller, Words results, int from, int to) {
    long[][] arguments = columns.stream().map(Words::words).toArray(long[][]::new);
    long[] words = results.words();
    BitSet nulls = results.nulls();
    try {
      for (int row = from; row < to; row++) {
        if (caller.hasLeft()) {
          throw new CancellationException();
        }
        if (!nulls.get(row)) {
          words[row] = (long) kernel.invokeExact(arguments, row);
        }
      }
      return CompletableFuture.completedFuture(null);
    } catch (Throwable failure) {
      return CompletableFuture.failedFuture(failure);
    }
  }
}
