package io.infergate.gateway.sql.output;

import io.infergate.gateway.sql.duckdb.Rows;
import java.io.IOException;

/** Writes the results of statements in one format, as their rows arrive. */
public interface Printer {
  void print(Rows rows) throws IOException;

  /** Ends the output, after the last result. */
  default void finish() throws IOException {}
}
