package io.infergate.gateway.arrow;

import java.util.Optional;
import org.apache.arrow.vector.ValueVector;
import org.jspecify.annotations.Nullable;

/** Reads canonical values out of one vector. */
@FunctionalInterface
interface Cells {
  @Nullable Object get(int index);

  /** Cells that give null wherever the vector does, and ask {@code present} elsewhere. */
  static Optional<Cells> orNull(ValueVector vector, Optional<Cells> present) {
    return present.map(cells -> index -> vector.isNull(index) ? null : cells.get(index));
  }
}
