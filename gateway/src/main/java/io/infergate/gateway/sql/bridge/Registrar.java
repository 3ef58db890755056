package io.infergate.gateway.sql.bridge;

import static io.infergate.gateway.type.SqlType.Scalar.IMAGE;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.common.collect.Lists;
import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.infergate.gateway.call.Answers;
import io.infergate.gateway.call.Call;
import io.infergate.gateway.function.Form;
import io.infergate.gateway.function.Parameter;
import io.infergate.gateway.sql.bridge.Pieces.Results;
import io.infergate.gateway.sql.duckdb.DuckDb;
import io.infergate.gateway.sql.duckdb.FileSystem;
import io.infergate.gateway.sql.duckdb.Invocation;
import io.infergate.gateway.sql.duckdb.ScalarFunction;
import io.infergate.gateway.sql.duckdb.ScalarFunction.Argument;
import io.infergate.gateway.sql.duckdb.SqlException;
import io.infergate.gateway.type.SqlType;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.apache.arrow.vector.FieldVector;
import org.jspecify.annotations.Nullable;

/** Makes kernels into DuckDB's scalar functions. {@code current} gives the running statement. */
record Registrar(DuckDb database, Supplier<Execution> current) {
  /** Some rows of one invocation. The vectors last only until the kernel returns. */
  record Piece(
      Execution execution,
      FileSystem files,
      List<Parameter> parameters,
      List<FieldVector> vectors,
      int size) {
    List<@Nullable Object[]> columns() {
      return Pieces.read(parameters, vectors, size);
    }

    /** The call would read a location by its parameter's type, as bytes. */
    CompletableFuture<Answers> submitTo(Call call) {
      return parameters.stream().anyMatch(Parameter::location)
          ? call.submit(columns(), size)
          : call.submit(vectors, 0, size);
    }

    /** The first argument, which is never NULL. */
    long[] keys() {
      @Nullable Object[] column = Pieces.read(parameters.subList(0, 1), vectors, size).get(0);
      long[] keys = new long[size];
      for (int row = 0; row < size; row++) {
        keys[row] = (Long) requireNonNull(column[row]);
      }
      return keys;
    }
  }

  @FunctionalInterface
  interface Kernel {
    CompletableFuture<Results> start(Piece piece);
  }

  /** A function under the name that users write. */
  void publish(Form form, Kernel kernel) {
    define(
        form.name(),
        form.function().description(),
        form.parameters(),
        form.function().result().type(),
        !form.function().traits().deterministic(),
        kernel);
  }

  void internal(String name, List<Parameter> parameters, SqlType type, Kernel kernel) {
    define(name, "", parameters, type, true, kernel);
  }

  /** Quick work on DuckDB's own thread. {@code values} gives each row's result, in order. */
  void inline(
      String name,
      List<Parameter> parameters,
      SqlType type,
      Function<Piece, IntFunction<@Nullable Object>> values) {
    internal(
        name,
        parameters,
        type,
        piece -> completedFuture(Pieces.values(type, piece.size(), values.apply(piece))));
  }

  private void define(
      String name,
      String description,
      List<Parameter> parameters,
      SqlType type,
      boolean isVolatile,
      Kernel kernel) {
    for (List<Parameter> overload : overloads(parameters)) {
      database.register(
          new ScalarFunction(
              name,
              description,
              overload.stream()
                  .map(p -> new Argument(p.name(), DuckTypes.ofParameter(p.type())))
                  .toList(),
              DuckTypes.of(type),
              isVolatile,
              invocation -> invoke(invocation, overload, type, kernel)));
    }
  }

  /** Each image may be a BLOB, or a VARCHAR that gives its location. */
  private static List<List<Parameter>> overloads(List<Parameter> parameters) {
    return Lists.cartesianProduct(
        parameters.stream()
            .map(p -> p.type() == IMAGE ? List.of(p, p.byLocation()) : List.of(p))
            .toList());
  }

  private void invoke(
      Invocation invocation, List<Parameter> parameters, SqlType type, Kernel kernel) {
    Execution execution = current.get();
    try {
      Pieces.run(
          invocation,
          execution,
          type,
          (vectors, size) ->
              kernel.start(new Piece(execution, invocation.files(), parameters, vectors, size)));
    } catch (RuntimeException | Error e) {
      UdfException failure =
          e instanceof SqlException ofDuckDb
              ? new UdfException(Fault.INTERNAL, ofDuckDb.getMessage(), e)
              : UdfException.from(e, Fault.INTERNAL);
      execution.fail(failure);
      throw failure;
    }
  }
}
