package io.infergate.gateway.sql.duckdb;

import com.sun.jna.Pointer;
import org.jspecify.annotations.Nullable;

/** The memory of a VARCHAR or BLOB vector: 16 bytes a row, with short values inline. */
final class Strings {
  private static final long STRIDE = 16;
  private static final int LONGEST_INLINE = 12;

  private final Pointer data;
  private final long validity;

  Strings(Pointer vector) {
    CApi.call("vector_flatten", vector);
    long[] view = new long[4];
    CApi.call("vector_get_view", vector, view);
    this.data = new Pointer(view[0]);
    this.validity = view[1];
  }

  int length(int row) {
    return isNull(row) ? 0 : data.getInt(STRIDE * row);
  }

  byte @Nullable [] get(int row) {
    if (isNull(row)) {
      return null;
    }
    int length = data.getInt(STRIDE * row);
    return length <= LONGEST_INLINE
        ? data.getByteArray(STRIDE * row + 4, length)
        : data.getPointer(STRIDE * row + 8).getByteArray(0, length);
  }

  private boolean isNull(int row) {
    return validity != 0 && (new Pointer(validity).getByte(row / 8) >> (row % 8) & 1) == 0;
  }
}
