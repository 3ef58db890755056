package io.infergate.gateway.sql.duckdb;

import java.util.List;
import java.util.function.Consumer;

/**
 * A function for DuckDB to call, on any of its threads, with a chunk of rows that may hold NULLs.
 *
 * @param isVolatile whether the optimiser must neither fold, merge nor move its calls
 */
public record ScalarFunction(
    String name,
    String description,
    List<Argument> arguments,
    String resultType,
    boolean isVolatile,
    Consumer<Invocation> body) {

  /** A parameter, with its type as DuckDB spells it. */
  public record Argument(String name, String type) {}
}
