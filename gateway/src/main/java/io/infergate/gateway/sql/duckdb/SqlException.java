package io.infergate.gateway.sql.duckdb;

import org.jspecify.annotations.Nullable;

/** A statement failed. The message is for the person who wrote it. */
public class SqlException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public SqlException(String message) {
    super(message);
  }

  public SqlException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
