package io.infergate.gateway.sql.duckdb;

import io.infergate.gateway.sql.duckdb.CApi.Handle;
import java.util.ArrayDeque;
import java.util.Deque;

/** Handles that are destroyed together, the newest first. */
final class Handles implements AutoCloseable {
  private final Deque<Handle> open = new ArrayDeque<>();

  Handle add(Handle handle) {
    open.push(handle);
    return handle;
  }

  @Override
  public void close() {
    while (!open.isEmpty()) {
      open.pop().close();
    }
  }
}
