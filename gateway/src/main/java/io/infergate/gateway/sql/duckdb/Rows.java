package io.infergate.gateway.sql.duckdb;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Pointer;
import io.infergate.gateway.sql.duckdb.CApi.Handle;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A cursor over a running statement's result, which arrives a chunk at a time. */
public final class Rows implements AutoCloseable {
  private static final int QUERY_RESULT = 0;

  private final Pointer factory;
  private final Handle result;
  private final List<Column> columns;
  // The current chunk's columns, and their casts to each type that has been asked for.
  private final @Nullable Strings[][] views;
  private final Handles casts = new Handles();
  private @Nullable Handle chunk;
  private int size;
  private int row = -1;
  private long count;

  private enum Spelling {
    BLOB,
    VARCHAR,
    JSON
  }

  /** Runs the statement until it has a first chunk, so that most failures precede any output. */
  Rows(Pointer factory, Handle result) {
    this.factory = factory;
    this.result = result;
    try {
      fetch();
      try (Handle schema = CApi.own("schema", "result_get_schema", result)) {
        this.columns = Column.of(schema);
      }
    } catch (RuntimeException e) {
      close();
      throw e;
    }
    this.views = new Strings[Spelling.values().length][columns.size()];
  }

  /** False for a statement that only reports a status or a count of changed rows. */
  public boolean isQueryResult() {
    return CApi.number("result_get_result_type", result) == QUERY_RESULT;
  }

  public List<Column> columns() {
    return columns;
  }

  /** Moves to the next row, if there is one. */
  public boolean next() {
    row++;
    while (row >= size && chunk != null) {
      fetch();
      row = 0;
      for (@Nullable Strings[] ofSpelling : views) {
        Arrays.fill(ofSpelling, null);
      }
    }
    count += chunk == null ? 0 : 1;
    return chunk != null;
  }

  /** How many rows have been read. */
  public long count() {
    return count;
  }

  /** A value of any type as DuckDB writes it. */
  public @Nullable String text(int column) {
    return decode(view(Spelling.VARCHAR, column).get(row));
  }

  /** A value of a nested type as JSON, in which DuckDB leaves NaN and Infinity bare. */
  public @Nullable String json(int column) {
    return decode(view(Spelling.JSON, column).get(row));
  }

  public byte @Nullable [] blob(int column) {
    return view(Spelling.BLOB, column).get(row);
  }

  @Override
  public void close() {
    releaseChunk();
    result.close();
  }

  @SuppressWarnings("EnumOrdinal")
  private Strings view(Spelling spelling, int column) {
    Strings view = views[spelling.ordinal()][column];
    if (view == null) {
      Handle type = casts.add(CApi.type(factory, spelling.name()));
      Pointer target = CApi.vector(casts.add(CApi.chunk(factory, List.of(type))), 0);
      CApi.cast(factory, CApi.vector(Objects.requireNonNull(chunk), column), target);
      view = new Strings(target);
      views[spelling.ordinal()][column] = view;
    }
    return view;
  }

  private void fetch() {
    releaseChunk();
    chunk = CApi.next("data_chunk", "result_fetch_chunk", result);
    size = chunk == null ? 0 : (int) CApi.number("data_chunk_get_size", chunk);
  }

  private void releaseChunk() {
    casts.close();
    if (chunk != null) {
      chunk.close();
      chunk = null;
    }
  }

  private static @Nullable String decode(byte @Nullable [] bytes) {
    return bytes == null ? null : new String(bytes, UTF_8);
  }
}
