package io.infergate.gateway.call;

import io.infergate.gateway.function.SqlFunction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Runs a function's preparations, a column at a time and side by side, and then its body. */
final class Preparations {
  private Preparations() {}

  static CompletableFuture<@Nullable Object[]> evaluate(
      SqlFunction function, List<@Nullable Object[]> columns, int rows, Evaluation.Scope scope) {
    if (!function.hasPreparations()) {
      return Evaluation.start(function, columns, rows, scope);
    }
    if (!function.traits().seesNulls()) {
      spreadNulls(columns, rows);
    }
    List<CompletableFuture<@Nullable Object[]>> prepared = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      SqlFunction preparation = function.parameters().get(i).preparation();
      prepared.add(
          preparation == null
              ? CompletableFuture.completedFuture(columns.get(i))
              : prepare(preparation, columns.get(i), scope));
    }
    return Futures.all(prepared)
        .thenCompose(
            unused ->
                Evaluation.start(
                    function,
                    prepared.stream().map(CompletableFuture::join).toList(),
                    rows,
                    scope));
  }

  /** A row with one NULL gets no call, so its other arguments need no preparation. */
  private static void spreadNulls(List<@Nullable Object[]> columns, int rows) {
    for (@Nullable Object[] column : columns) {
      for (int row = 0; row < rows; row++) {
        if (column[row] == null) {
          for (@Nullable Object[] other : columns) {
            other[row] = null;
          }
        }
      }
    }
  }

  /** Engines send a join's outer side as one value repeated, which is prepared once. */
  private static CompletableFuture<@Nullable Object[]> prepare(
      SqlFunction preparation, @Nullable Object[] column, Evaluation.Scope scope) {
    boolean shareable = preparation.traits().deterministic();
    int[] starts = new int[column.length + 1];
    @Nullable Object[] distinct = new Object[column.length];
    int count = 0;
    for (int row = 0; row < column.length; row++) {
      if (row == 0 || !shareable || !Objects.deepEquals(column[row], column[row - 1])) {
        starts[count] = row;
        distinct[count++] = column[row];
      }
    }
    starts[count] = column.length;
    Evaluation.Judge judge = (run, failure) -> scope.judge().fatal(starts[run], failure);
    return Evaluation.start(
            preparation,
            List.<Object[]>of(distinct),
            count,
            new Evaluation.Scope(scope.caller(), scope.locator(), judge, null))
        .thenApply(
            values -> {
              @Nullable Object[] prepared = new Object[starts.length - 1];
              for (int run = 0; run < values.length; run++) {
                Arrays.fill(prepared, starts[run], starts[run + 1], values[run]);
              }
              return prepared;
            });
  }
}
