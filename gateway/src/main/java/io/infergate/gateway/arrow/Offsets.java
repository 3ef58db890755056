package io.infergate.gateway.arrow;

import java.util.Objects;
import java.util.function.IntToLongFunction;
import org.apache.arrow.memory.ArrowBuf;

/**
 * Where each of a vector's values starts and ends, read in order. The sender wrote these numbers,
 * so ranges that leave the data or overlap are an {@code IndexOutOfBoundsException}.
 */
final class Offsets {
  /** Reads the value in a range. */
  @FunctionalInterface
  interface RangeReader {
    Object read(long start, int length);
  }

  private final IntToLongFunction offsets;
  private long lastEnd;

  private Offsets(IntToLongFunction offsets) {
    this.offsets = offsets;
  }

  static Offsets narrow(ArrowBuf buffer) {
    return new Offsets(index -> buffer.getInt(4L * index));
  }

  static Offsets wide(ArrowBuf buffer) {
    return new Offsets(index -> buffer.getLong(8L * index));
  }

  static Offsets every(long width) {
    return new Offsets(index -> width * index);
  }

  /** Cells over data of {@code size} bytes or elements. */
  Cells cells(long size, RangeReader reader) {
    return index -> {
      long start = offsets.applyAsLong(index);
      long end = offsets.applyAsLong(index + 1);
      Objects.checkFromToIndex(lastEnd, start, size);
      Objects.checkFromToIndex(start, end, size);
      lastEnd = end;
      return reader.read(start, Math.toIntExact(end - start));
    };
  }
}
