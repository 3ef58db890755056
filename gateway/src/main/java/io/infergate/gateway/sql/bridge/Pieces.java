package io.infergate.gateway.sql.bridge;

import io.infergate.gateway.arrow.ArrowTypes;
import io.infergate.gateway.arrow.ColumnReader;
import io.infergate.gateway.arrow.ColumnWriter;
import io.infergate.gateway.function.Parameter;
import io.infergate.gateway.sql.duckdb.Invocation;
import io.infergate.gateway.type.SqlType;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Works through a chunk in pieces: enough at once to keep the models busy, and no more. */
final class Pieces {
  private static final long PIECE_BYTES = 2 << 20;
  private static final long BYTES_AHEAD =
      Math.min(
          Runtime.getRuntime().maxMemory() / 8,
          (32L << 20) * Runtime.getRuntime().availableProcessors());

  /** Writes a piece's results. It runs on DuckDB's thread, in the order of the rows. */
  @FunctionalInterface
  interface Results extends Consumer<FieldVector> {}

  private record Started(CompletableFuture<Results> results, long bytes) {}

  private Pieces() {}

  /** {@code start} gets each piece's arguments, which last only until it returns, and its size. */
  static void run(
      Invocation invocation,
      Execution execution,
      SqlType resultType,
      BiFunction<List<FieldVector>, Integer, CompletableFuture<Results>> start) {
    Field field = new ArrowTypes().field("result", resultType, true);
    long[] weights = invocation.weights();
    Queue<Started> started = new ArrayDeque<>();
    long ahead = 0;
    for (int from = 0; from < weights.length || !started.isEmpty(); ) {
      if (from < weights.length && ahead < BYTES_AHEAD) {
        int to = from;
        long bytes = 0;
        while (to < weights.length && bytes < PIECE_BYTES) {
          bytes += weights[to++];
        }
        try (VectorSchemaRoot arguments = invocation.arguments(from, to - from)) {
          started.add(new Started(start.apply(arguments.getFieldVectors(), to - from), bytes));
        }
        ahead += bytes;
        from = to;
      } else {
        Started oldest = started.remove();
        invocation.answer(field, execution.await(oldest.results()));
        ahead -= oldest.bytes();
      }
    }
  }

  static Results values(SqlType type, int count, IntFunction<@Nullable Object> values) {
    return vector -> new ColumnWriter(type, vector).write(count, values);
  }

  static List<@Nullable Object[]> read(
      List<Parameter> parameters, List<FieldVector> vectors, int count) {
    List<@Nullable Object[]> columns = new ArrayList<>();
    for (Parameter parameter : parameters) {
      FieldVector vector = vectors.get(columns.size());
      columns.add(new ColumnReader(parameter.name(), parameter.type(), vector).read(0, count));
    }
    return columns;
  }
}
